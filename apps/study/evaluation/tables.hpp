#pragma once

#include <span>
#include <vector>

#include "apps/report/table.hpp"
#include "apps/study/evaluation/evaluate.hpp"

namespace earmark::evaluation {

/// The score files side by side: detection, decisions and calibration, then adaptation and drift
/// for those that adapted. There is at least one, and all share their costs and resampling.
std::vector<report::Table> comparison_tables(std::span<const Evaluation> evaluations);

/// "3" or "8-15".
std::string name_of(const DriftStage& stage);

}  // namespace earmark::evaluation
