#pragma once

#include "apps/cli/command.hpp"
#include "nodes/scoring/metrics.hpp"

namespace earmark::cli {

/// `own`, then the parameters of the detection cost.
inline std::vector<Option> with_cost_options(std::vector<Option> own) {
  own.insert(own.end(), {{"miss-cost", "C", "the cost of a miss (default 10)"},
                         {"false-alarm-cost", "C", "the cost of a false alarm (default 1)"},
                         {"target-prior", "P", "the prior of a target trial (default 0.01)"}});
  return own;
}

inline scoring::Costs costs_from(const Arguments& arguments) {
  const scoring::Costs usual;
  return {arguments.number("miss-cost", usual.miss, 1e-6, 1e6),
          arguments.number("false-alarm-cost", usual.false_alarm, 1e-6, 1e6),
          arguments.number("target-prior", usual.target_prior, 1e-9, 1 - 1e-9)};
}

}  // namespace earmark::cli
