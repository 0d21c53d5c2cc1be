#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "graph/bound_node.hpp"

namespace earmark::graph {

/// What a trial gives.
struct Outcome {
  std::vector<double> row;  ///< The pipeline's trial outputs, in the order of their names.
  Weight weight;            ///< 0 without feedback.
  Inputs inputs;            ///< Of the executor's `inputs_of_node`, if it has one.
};

/// Enrols, scores, gates and updates, for every command and for the API. It holds no model, so any
/// threads may share it. Its calls throw the item's failure. The system must outlive it.
class TrialExecutor {
 public:
  /// With `inputs_of_node` it computes the inputs of that trial node, and no outputs.
  TrialExecutor(const System& system, Feedback feedback, Observer& observer,
                std::optional<std::size_t> inputs_of_node = {});

  bool adapts() const { return feedback_ != Feedback::off; }
  const Pipeline& pipeline() const { return system_.pipeline; }
  /// Where a row has the output of this name.
  std::optional<std::size_t> column(const std::string& name) const;

  ModelState enrol(const Model& model,
                   std::span<const std::shared_ptr<const Values>> segments) const;

  /// Runs every trial node but the update.
  Outcome score(const Call& call, const ModelState& state, const Values& segment) const;

  /// Takes a segment into a model. It needs no trial value but the weight, so a history can be
  /// replayed, and that without feedback.
  void update(const Call& call, ModelState& state, const Values& segment, Weight weight) const;

  /// Updates after a trial, unless its gate or `may_update` is against it. The outcome's weight is
  /// then the one applied.
  using Veto = std::function<bool(const Outcome&)>;
  void adapt(const Call& call, ModelState& state, const Values& segment, Outcome& outcome,
             const Veto& may_update = {}) const;

 private:
  const System& system_;
  Feedback feedback_;
  Observer& observer_;
  std::optional<std::size_t> inputs_of_node_;
  std::vector<std::size_t> outputs_;
  std::vector<BoundNode> model_nodes_;
  std::vector<BoundNode> trial_nodes_;
  std::optional<BoundNode> update_;
};

/// The names of a pipeline's trial outputs, in order.
std::vector<std::string> trial_outputs(const Pipeline& pipeline);

}  // namespace earmark::graph
