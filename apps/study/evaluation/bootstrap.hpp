#pragma once

#include <cstdint>
#include <span>

#include "apps/study/evaluation/summary.hpp"

namespace earmark::evaluation {

struct Resampling {
  std::size_t replicates = 1000;
  std::uint64_t seed = 1;
  bool by_speaker = true;  ///< Otherwise by model.
};

/// Fewer speakers or models than this say too little about their spread to give an interval.
inline constexpr std::size_t min_resampled_units = 5;

/// The metrics of trials in ascending order of score, with percentile intervals from drawing whole
/// units with replacement. `unit_of_model` gives each model's speaker, as a number below its size.
Summary summarise(std::span<const KeyedTrial> ascending, const scoring::Tradeoff& tradeoff,
                  std::span<const std::uint32_t> unit_of_model, const scoring::Costs& costs,
                  const Resampling& resampling);

}  // namespace earmark::evaluation
