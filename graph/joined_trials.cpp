#include "graph/joined_trials.hpp"

#include "graph/parallel.hpp"

namespace earmark::graph {
namespace {

void for_each_trial(std::size_t count, const auto& body) {
  for_each_block(count, count / (8 * thread_count()) + 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace

JoinedTrials::JoinedTrials(const TrialExecutor& executor, std::span<const Values> segments)
    : executor_(executor),
      segments_(segments),
      changing_node_(executor.pipeline().update ? executor.pipeline().update->model
                                                : executor.pipeline().end_of(Scope::model) - 1),
      results_(segments.size()) {}

Call JoinedTrials::call_for(const Model& model) {
  static const Segment nameless;
  return {.segment = &nameless, .model = &model};
}

void JoinedTrials::score_ahead(Models models, const Wanted& wanted) {
  for (auto& results : results_) results.resize(models.size());
  // A model meets a few segments in a row, while they all are in the processor's cache.
  constexpr std::size_t segments_in_a_row = 16;
  for (std::size_t first = 0; first < segments_.size(); first += segments_in_a_row) {
    const std::size_t count = std::min(segments_in_a_row, segments_.size() - first);
    for_each_trial(models.size() * count, [&](std::size_t trial) {
      const std::size_t segment = first + trial % count;
      if (forget_if_stale(segment, trial / count, models, wanted)) {
        score(segment, trial / count, models);
      }
    });
  }
}

std::span<JoinedTrials::Result> JoinedTrials::results_of(std::size_t segment, Models models,
                                                         const Wanted& wanted) {
  results_[segment].resize(models.size());
  std::vector<std::size_t> stale;
  for (std::size_t model = 0; model < models.size(); ++model) {
    if (forget_if_stale(segment, model, models, wanted)) stale.push_back(model);
  }
  for_each_trial(stale.size(), [&](std::size_t i) { score(segment, stale[i], models); });
  return results_[segment];
}

bool JoinedTrials::forget_if_stale(std::size_t segment, std::size_t model, Models models,
                                   const Wanted& wanted) {
  Result& result = results_[segment][model];
  const bool is_wanted = !segments_[segment].empty() && (!wanted || wanted(segment, model));
  if (is_wanted && result.model == models[model]->state[changing_node_]) return false;
  result = {};
  return is_wanted;
}

void JoinedTrials::score(std::size_t segment, std::size_t model, Models models) {
  Result& result = results_[segment][model];
  const ModelState& state = models[model]->state;
  result.model = state[changing_node_];
  result.failure = failure_of([&] {
    result.outcome = executor_.score(call_for(*models[model]), state, segments_[segment]);
  });
}

}  // namespace earmark::graph
