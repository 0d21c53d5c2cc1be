#include "apps/search/speakers/comparer.hpp"

#include <cmath>

#include "nodes/numeric/parallel.hpp"

namespace earmark::speakers {
namespace {

const graph::Segment nameless_segment;

std::optional<std::size_t> trial_output(const graph::Pipeline& pipeline, const std::string& name) {
  const auto found = pipeline.outputs.find(name);
  if (found != pipeline.outputs.end() && found->second >= pipeline.end_of(graph::Scope::model)) {
    return found->second;
  }
  if (name == "score" || name == "chance") {
    graph::fail("the pipeline has no trial output named '{}'; add it to [output]", name);
  }
  return {};
}

std::vector<std::size_t> present(std::initializer_list<std::optional<std::size_t>> outputs) {
  std::vector<std::size_t> nodes;
  for (const auto& output : outputs) {
    if (output) nodes.push_back(*output);
  }
  return nodes;
}

}  // namespace

Comparer::Comparer(graph::System system, graph::Feedback feedback, graph::Observer& observer)
    : system_(std::move(system)),
      fingerprint_(system_.fingerprint()),
      observer_(observer),
      chain_(system_, system_.pipeline.end_of(graph::Scope::segment), resources_),
      score_(trial_output(system_.pipeline, "score")),
      chance_(trial_output(system_.pipeline, "chance")),
      decision_(trial_output(system_.pipeline, "decision")),
      familiar_(trial_output(system_.pipeline, "familiar")),
      trials_(system_, feedback, present({score_, chance_, decision_, familiar_}), observer_),
      replay_(system_, can_update() ? graph::Feedback::oracle : graph::Feedback::off, {},
              observer_) {}

graph::Values Comparer::values_of(const graph::Snapshot& print) const {
  return chain_.prepare({.name = "its voiceprint", .snapshot = print});
}

void Comparer::enrol(graph::Model& model, const graph::Snapshot& print) const {
  enrol(model, 1, [&](std::size_t) { return print; });
}

void Comparer::enrol(graph::Model& model, std::size_t count,
                     const std::function<graph::Snapshot(std::size_t)>& print_of) const {
  std::vector<std::shared_ptr<const graph::Values>> segments(count);
  numeric::for_each_block(count, 1, [&](std::size_t i, std::size_t) {
    segments[i] = std::make_shared<graph::Values>(values_of(print_of(i)));
  });
  model.state = replay_.enrol(model, segments);
}

Comparison Comparer::compare(const graph::Model& model, const graph::Values& speech) const {
  graph::Values trial;
  trials_.score({.segment = &nameless_segment, .model = &model}, model.state, speech, trial);
  const auto read = [&]<class T>(const std::optional<std::size_t>& output, T& value) {
    if (!output) return;
    const graph::Node& node = system_.pipeline.nodes[*output];
    const double number = node.type->output->to_number(trial[*output].get());
    if (!std::isfinite(number)) graph::fail("node '{}' gave no finite number", node.name);
    value = static_cast<T>(number);
  };
  Comparison comparison;
  read(score_, comparison.score);
  read(chance_, comparison.chance);
  read(decision_, comparison.decision);
  read(familiar_, comparison.is_familiar);
  if (adapts()) comparison.weight = trials_.weight(trial);
  return comparison;
}

void Comparer::update(graph::Model& model, const graph::Values& speech, double weight) const {
  if (!can_update()) graph::fail("it has updates, and none of this pipeline's nodes has 'updates'");
  replay_.update({.segment = &nameless_segment, .model = &model}, model.state, speech, weight);
}

}  // namespace earmark::speakers
