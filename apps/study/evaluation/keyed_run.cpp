#include "apps/study/evaluation/keyed_run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

namespace earmark::evaluation {
namespace {

/// Union-find over the models, where each set is named by its first model.
std::vector<std::uint32_t> infer_speakers(const lists::TrialList& list,
                                          const lists::KeyJoin& join) {
  std::vector<std::uint32_t> parents(list.models.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t model) {
    while (parents[model] != model) model = parents[model] = parents[parents[model]];
    return model;
  };
  std::unordered_map<std::uint64_t, std::uint32_t> owners;
  for (std::size_t i = 0; i < list.trials.size(); ++i) {
    if (join.is_target[i] != true) continue;
    const lists::ListedTrial& trial = list.trials[i];
    const std::uint32_t theirs =
        root_of(owners.try_emplace(trial.segment_and_side(), trial.model).first->second);
    const std::uint32_t ours = root_of(trial.model);
    parents[std::max(ours, theirs)] = std::min(ours, theirs);
  }
  for (std::uint32_t model = 0; model < parents.size(); ++model) parents[model] = root_of(model);
  return parents;
}

}  // namespace

KeyedRun key_scores(const lists::ScoreList& scores, const lists::TrialList& key) {
  const lists::TrialList& list = scores.list;
  const lists::KeyJoin join = lists::join_key(list, key);
  KeyedRun run{.genders = join.genders,
               .speakers = infer_speakers(list, join),
               .has_decisions = !scores.verdicts.empty(),
               .is_adapted = !scores.weights.empty(),
               .trials_without_key = join.trials_without_key,
               .keys_without_trial = join.keys_without_trial,
               .repeated_trials = join.repeated_trials};
  run.trials.reserve(list.trials.size());
  for (std::size_t i = 0; i < list.trials.size(); ++i) {
    if (!join.is_target[i]) continue;
    const auto verdict = run.has_decisions ? scores.verdicts[i] : scoring::Verdict::no_match;
    run.trials.push_back({scores.scores[i], list.trials[i].model,
                          run.is_adapted ? scores.weights[i] : 0, *join.is_target[i],
                          verdict == scoring::Verdict::match});
    run.failed += scores.scores[i] == -HUGE_VAL;
    run.unsure += verdict == scoring::Verdict::unsure;
  }
  if (run.trials.empty()) {
    throw std::runtime_error(fmt::format("none of the trials is in the key; compare {} with {}",
                                         join.trials_without_key.first,
                                         join.keys_without_trial.first));
  }
  const bool is_target = run.trials.front().is_target;
  if (std::ranges::find(run.trials, !is_target, &KeyedTrial::is_target) == run.trials.end()) {
    throw std::runtime_error(fmt::format("{}: by {}, it has no {} trial; error rates need both",
                                         list.name, key.name, is_target ? "non-target" : "target"));
  }
  return run;
}

}  // namespace earmark::evaluation
