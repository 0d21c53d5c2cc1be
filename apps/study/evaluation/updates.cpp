#include "apps/study/evaluation/updates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace earmark::evaluation {
namespace {

DriftStage& stage_for(std::vector<DriftStage>& stages, std::size_t updates) {
  while (stages.empty() || stages.back().last < updates) {
    const std::size_t first = stages.empty() ? 0 : stages.back().last + 1;
    stages.push_back({first, first < 8 ? first : 2 * first - 1});
  }
  return *std::ranges::lower_bound(stages, updates, {}, &DriftStage::last);
}

}  // namespace

void ScoreMoments::add(double score) {
  const double step = score - mean;
  mean += step / ++count;
  squared_deviations += step * (score - mean);
}

double ScoreMoments::deviation() const {
  return count < 2 ? 0 : std::sqrt(squared_deviations / (count - 1));
}

double UpdateCounts::missed_rate() const {
  return static_cast<double>(missed_updates) / (missed_updates + correct_updates);
}

double UpdateCounts::false_rate() const {
  return static_cast<double>(false_updates) / (false_updates + correct_rejections);
}

std::size_t UpdateCounts::models() const {
  return std::reduce(models_by_false_updates.begin(), models_by_false_updates.end());
}

UpdateCounts count_updates(const KeyedRun& run) {
  struct History {
    bool was_tried = false;
    std::size_t updates = 0;
    std::size_t false_updates = 0;
  };
  std::vector<History> histories(run.genders.size());
  UpdateCounts counts;
  std::array<double, 2> weights{};
  for (const KeyedTrial& trial : run.trials) {
    History& history = histories[trial.model];
    history.was_tried = true;
    if (std::isfinite(trial.score)) {
      DriftStage& stage = stage_for(counts.drift, history.updates);
      (trial.is_target ? stage.targets : stage.nontargets).add(trial.score);
    }
    if (trial.weight > 0) {
      ++(trial.is_target ? counts.correct_updates : counts.false_updates);
      ++history.updates;
      history.false_updates += !trial.is_target;
      weights[trial.is_target] += trial.weight;
    } else {
      ++(trial.is_target ? counts.missed_updates : counts.correct_rejections);
    }
  }
  for (const History& history : histories) {
    counts.models_by_false_updates[std::min<std::size_t>(history.false_updates, 3)] +=
        history.was_tried;
  }
  if (weights[0] > 0) counts.impostor_weight_share = weights[0] / (weights[0] + weights[1]);
  return counts;
}

}  // namespace earmark::evaluation
