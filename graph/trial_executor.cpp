#include "graph/trial_executor.hpp"

#include <algorithm>
#include <cmath>

namespace earmark::graph {

std::vector<std::string> trial_outputs(const Pipeline& pipeline) {
  std::vector<std::string> names;
  for (const auto& [name, node] : pipeline.outputs) {
    if (pipeline.nodes[node].scope() == Scope::trial) names.push_back(name);
  }
  return names;
}

TrialExecutor::TrialExecutor(const System& system, Feedback feedback, Observer& observer,
                             std::optional<std::size_t> inputs_of_node)
    : system_(system), feedback_(feedback), observer_(observer), inputs_of_node_(inputs_of_node) {
  const Pipeline& pipeline = system.pipeline;
  if (!inputs_of_node) {
    for (const auto& name : trial_outputs(pipeline)) outputs_.push_back(pipeline.outputs.at(name));
  }
  std::vector<bool> needed(pipeline.end_of(Scope::trial));
  for (const auto node :
       inputs_of_node ? pipeline.nodes[*inputs_of_node].value_inputs() : outputs_) {
    needed[node] = true;
  }
  const auto& update = pipeline.update;
  if (adapts() && !update) fail("this pipeline cannot adapt: none of its nodes has 'updates'");
  if (adapts()) needed[update->gate] = true;
  if (adapts() || (update && !inputs_of_node)) update_.emplace(system, update->node);
  const auto is_oracle = [&](std::size_t node) {
    return feedback == Feedback::oracle && node == update->gate;
  };
  const std::size_t models_end = pipeline.end_of(Scope::model);
  for (std::size_t node = needed.size(); node-- > models_end;) {
    if (!needed[node] || is_oracle(node)) continue;
    for (const std::size_t input : pipeline.nodes[node].value_inputs()) needed[input] = true;
  }
  for (std::size_t node = pipeline.end_of(Scope::segment); node < needed.size(); ++node) {
    if (node < models_end) {
      model_nodes_.emplace_back(system, node);
    } else if (is_oracle(node)) {
      trial_nodes_.emplace_back(system, node, *Registry().find(oracle_gate));
    } else if (needed[node]) {
      trial_nodes_.emplace_back(system, node);
    }
  }
}

std::optional<std::size_t> TrialExecutor::column(const std::string& name) const {
  const std::vector<std::string> names = trial_outputs(pipeline());
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return {};
  return found - names.begin();
}

ModelState TrialExecutor::enrol(const Model& model,
                                std::span<const std::shared_ptr<const Values>> segments) const {
  if (segments.empty()) fail("it has no enrolment segments");
  ModelState state(pipeline().nodes.size());
  for (const BoundNode& node : model_nodes_) {
    state[node.position()] =
        node({.model = &state, .enrolment = segments}, {.model = &model}, observer_);
  }
  return state;
}

Outcome TrialExecutor::score(const Call& call, const ModelState& state,
                             const Values& segment) const {
  Values trial(pipeline().nodes.size());
  const Sources sources{&segment, &state, &trial};
  for (const BoundNode& node : trial_nodes_)
    trial[node.position()] = node(sources, call, observer_);
  Outcome outcome;
  outcome.row.reserve(outputs_.size());
  for (const std::size_t output : outputs_) {
    const Node& node = pipeline().nodes[output];
    outcome.row.push_back(node.type->output->to_number(trial[output].get()));
    if (!std::isfinite(outcome.row.back())) fail("node '{}' gave no finite number", node.name);
  }
  if (inputs_of_node_) outcome.inputs = inputs_of(system_, *inputs_of_node_, sources);
  if (adapts()) outcome.weight = *static_cast<const Weight*>(trial[pipeline().update->gate].get());
  return outcome;
}

void TrialExecutor::update(const Call& call, ModelState& state, const Values& segment,
                           Weight weight) const {
  if (!update_) fail("it has updates, and none of this pipeline's nodes has 'updates'");
  Values trial(pipeline().nodes.size());
  trial[pipeline().update->gate] = std::make_shared<Weight>(weight);
  state[pipeline().update->model] = (*update_)({&segment, &state, &trial}, call, observer_);
}

void TrialExecutor::adapt(const Call& call, ModelState& state, const Values& segment,
                          Outcome& outcome, const Veto& may_update) const {
  if (outcome.weight.value > 0 && (!may_update || may_update(outcome))) {
    update(call, state, segment, outcome.weight);
  } else {
    outcome.weight = {};
  }
}

}  // namespace earmark::graph
