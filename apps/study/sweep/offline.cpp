#include "apps/study/sweep/offline.hpp"

#include <algorithm>
#include <cmath>

namespace earmark::study {

std::optional<OfflinePlan> plan_offline(std::span<const OfflineTrial> trials, Donors donors,
                                        std::size_t updates) {
  OfflinePlan plan{.first_test = trials.size() / 2};
  for (std::size_t i = 0; i < plan.first_test; ++i) {
    const bool is_donor = trials[i].is_target == (donors == Donors::oracle);
    if (is_donor && std::isfinite(trials[i].score)) plan.updates.push_back(i);
  }
  if (plan.updates.size() < updates) return std::nullopt;
  if (donors == Donors::impostors) {
    std::ranges::stable_sort(plan.updates, {}, [&](std::size_t i) { return -trials[i].score; });
  }
  plan.updates.resize(updates);
  return plan;
}

}  // namespace earmark::study
