#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/trial_executor.hpp"

namespace earmark::graph {

/// Some segments, each against all models, so that the caller can give a segment to one of them.
///
/// The results are those of taking the segments one by one, each against the models as those
/// before it left them. To use all cores, and to work before the caller locks its models, it scores
/// ahead and then scores again only where a model has changed.
class JoinedTrials {
 public:
  using Models = std::span<const Model* const>;
  using Wanted = std::function<bool(std::size_t segment, std::size_t model)>;

  struct Result {
    std::optional<Outcome> outcome;  ///< None for a trial that failed or is not wanted.
    Failure failure;
    Value model;  ///< The state that was scored.
  };

  /// A segment without values has no trials. The arguments must outlive it.
  JoinedTrials(const TrialExecutor& executor, std::span<const Values> segments);

  void score_ahead(Models models, const Wanted& wanted);
  /// A result for each model as it is now.
  std::span<Result> results_of(std::size_t segment, Models models, const Wanted& wanted);

  /// What a node is told of a joined trial.
  static Call call_for(const Model& model);

 private:
  /// Returns whether the trial has to be scored.
  bool forget_if_stale(std::size_t segment, std::size_t model, Models models, const Wanted& wanted);
  void score(std::size_t segment, std::size_t model, Models models);

  const TrialExecutor& executor_;
  std::span<const Values> segments_;
  std::size_t changing_node_;  ///< Its value is another whenever the model is.
  std::vector<std::vector<Result>> results_;
};

}  // namespace earmark::graph
