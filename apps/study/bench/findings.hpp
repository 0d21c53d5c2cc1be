#pragma once

#include <optional>
#include <vector>

#include "apps/study/bench/simulation.hpp"
#include "apps/study/bench/workload.hpp"

namespace earmark::bench {

/// Speed-ups are against the first run.
struct Timings {
  const Work& work;
  const Workload& workload;
  std::vector<Measurement> runs;
  std::optional<Simulation> simulation;
};

/// Tables for a terminal, with the shares of the first run.
std::string text_of(const Timings& findings);

/// An object a line: one for each run, then one for a simulation.
std::string json_of(const Timings& findings);

}  // namespace earmark::bench
