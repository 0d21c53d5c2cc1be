#pragma once

#include <span>
#include <string>
#include <vector>

#include "apps/study/evaluation/evaluate.hpp"

namespace earmark::evaluation {

struct Plot {
  std::string file_name;
  std::string caption;
  std::string svg;
};

/// det.svg with every file's curve; scores-N.svg for the Nth file, and drift-N.svg if it adapted.
std::vector<Plot> plots_of(std::span<const Evaluation> evaluations);

/// One self-contained HTML page with the caveats, plots and tables.
std::string report_page(std::span<const Evaluation> evaluations);

/// The standard normal deviate below which lies `probability`, held within 6 of zero.
double probit(double probability);

}  // namespace earmark::evaluation
