#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

// The offline protocols of Barras, Meignier and Gauvain (2004), section 3.1. A model's trials are
// halved: it learns from segments of the first half, and is tested on all of the second.
namespace earmark::study {

/// What a model learns from: its own speaker's segments in order, or its best-scoring impostors.
enum class Donors { oracle, impostors };

struct OfflineTrial {
  bool is_target = false;
  double score = 0;  ///< Against the model as enrolled; minus infinity when it failed.
};

/// Positions among one model's trials.
struct OfflinePlan {
  std::vector<std::size_t> updates;  ///< In the order in which they are applied.
  std::size_t first_test = 0;        ///< The second half starts here.
};

/// Nothing when the first half has too few donors, so that every step has the same models.
std::optional<OfflinePlan> plan_offline(std::span<const OfflineTrial> trials, Donors donors,
                                        std::size_t updates);

}  // namespace earmark::study
