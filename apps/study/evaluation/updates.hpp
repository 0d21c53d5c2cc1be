#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "apps/study/evaluation/keyed_run.hpp"

namespace earmark::evaluation {

/// A running mean and spread (Welford).
struct ScoreMoments {
  std::size_t count = 0;
  double mean = 0;
  double squared_deviations = 0;

  void add(double score);
  double deviation() const;
};

/// The scores of models that had taken from `first` to `last` updates before the trial.
struct DriftStage {
  std::size_t first = 0;
  std::size_t last = 0;
  ScoreMoments targets;
  ScoreMoments nontargets;
};

/// What adaptation did. An update is a trial with a weight above zero.
struct UpdateCounts {
  // Hansen's Table 4.
  std::size_t correct_updates = 0;
  std::size_t correct_rejections = 0;
  std::size_t false_updates = 0;
  std::size_t missed_updates = 0;
  std::array<std::size_t, 4> models_by_false_updates{};  ///< None, one, two, more.
  double impostor_weight_share = 0;
  std::vector<DriftStage> drift;  ///< One stage per count up to 7, then doubling.

  /// Barras's MAd and FAd: shares of the target and of the impostor trials.
  double missed_rate() const;
  double false_rate() const;
  std::size_t models() const;
  std::size_t corrupted_models() const { return models() - models_by_false_updates[0]; }
};

UpdateCounts count_updates(const KeyedRun& run);

}  // namespace earmark::evaluation
