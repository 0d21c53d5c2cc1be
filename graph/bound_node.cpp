#include "graph/bound_node.hpp"

#include "graph/span.hpp"

namespace earmark::graph {
namespace {

constexpr std::size_t max_ports = 16;

}  // namespace

const Value& Sources::at(const Pipeline& pipeline, std::size_t node) const {
  const Scope scope = pipeline.nodes[node].scope();
  return (*(scope == Scope::trial ? trial : scope == Scope::model ? model : segment))[node];
}

BoundNode::BoundNode(const System& system, std::size_t position)
    : pipeline_(&system.pipeline), position_(position) {
  const Node& node = pipeline_->nodes[position];
  if (node.inputs.size() > max_ports) fail("node '{}' has over {} inputs", node.name, max_ports);
  for (std::size_t port = 0; port < node.inputs.size(); ++port) {
    Port& bound = ports_.emplace_back(Port{node.type->ports[port].kind, node.inputs[port]});
    if (bound.kind == PortSpec::Kind::part) {
      bound.part = system.part(pipeline_->nodes[*bound.source]).get();
    }
  }
  const Failure failure =
      failure_of([&] { function_ = node.type->make(node.settings, system.part(node)); });
  if (failure) fail("node '{}': {}", node.name, failure.message);
}

BoundNode::BoundNode(const System& system, std::size_t position, const NodeType& stand_in)
    : pipeline_(&system.pipeline), position_(position), function_(stand_in.make({}, nullptr)) {}

Value BoundNode::operator()(const Sources& sources, Call call, Observer& observer) const {
  std::array<const void*, max_ports> arguments;
  std::vector<std::vector<const void*>> lists;
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    const Port& port = ports_[i];
    if (port.kind == PortSpec::Kind::part || !port.source) {
      arguments[i] = port.part;
    } else if (port.kind == PortSpec::Kind::each) {
      lists.reserve(ports_.size());
      auto& list = lists.emplace_back();
      for (const auto& segment : sources.enrolment) list.push_back((*segment)[*port.source].get());
      arguments[i] = &list;
    } else {
      arguments[i] = sources.at(*pipeline_, *port.source).get();
      if (arguments[i] == nullptr) fail("stored values belong to another pipeline");
    }
  }
  call.ports = arguments.data();
  const Node& node = pipeline_->nodes[position_];
  const Span span(observer, node.name);
  if (Value output = function_(call)) return output;
  if (ports_.empty() || ports_[0].kind != PortSpec::Kind::value ||
      *node.type->ports[0].type != *node.type->output) {
    fail("node '{}' gave nothing, and its first input is not of its output's type", node.name);
  }
  return sources.at(*pipeline_, *ports_[0].source);
}

Inputs inputs_of(const System& system, std::size_t position, const Sources& sources) {
  const Pipeline& pipeline = system.pipeline;
  const Node& node = pipeline.nodes[position];
  Inputs inputs;
  for (std::size_t port = 0; port < node.inputs.size(); ++port) {
    const PortSpec& spec = node.type->ports[port];
    const auto& source = node.inputs[port];
    inputs.add(node.type->spec.ports[port], spec.type,
               !source                             ? nullptr
               : spec.kind == PortSpec::Kind::part ? system.part(pipeline.nodes[*source])
                                                   : sources.at(pipeline, *source));
  }
  return inputs;
}

}  // namespace earmark::graph
