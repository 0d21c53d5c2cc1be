#include "graph/node_type.hpp"

namespace earmark::graph {

void assign(const Spec& spec, const Settings& settings) {
  for (const auto& [name, setting] : settings) spec.find_option(name)->assign(setting);
}

Registry::Registry() {
  // Built by hand: no parameter type gives a node struct the key.
  NodeType oracle{.output = type_of<Weight>()};
  oracle.spec.node(
      oracle_gate, Scope::trial,
      "A confirmed weight of 1 for the trials that the key marks as targets, otherwise 0. "
      "Supervised adaptation puts it in the place of the file's gate.");
  oracle.make = [](const Settings&, const Value&) -> NodeFunction {
    return [](const Call& call) -> Value {
      if (!call.is_target) fail("the oracle gate needs this trial in the key");
      return std::make_shared<Weight>(Weight{*call.is_target ? 1.0 : 0.0, *call.is_target});
    };
  };
  add(std::move(oracle));
}

void Registry::add(NodeType type) {
  const std::string name = type.spec.type;
  if (type.ports.size() != type.spec.ports.size()) {
    fail("node type '{}' names {} inputs, but its call operator takes {}", name,
         type.spec.ports.size(), type.ports.size());
  }
  const Scope scope = type.spec.scope;
  if ((type.fit && scope != Scope::segment && scope != Scope::recording) ||
      (type.calibrate && scope != Scope::trial)) {
    fail("node type '{}': only segment and recording nodes fit, and only trial nodes calibrate",
         name);
  }
  if (!types_.emplace(name, std::move(type)).second) fail("node type '{}' is added twice", name);
}

const NodeType* Registry::find(const std::string& name) const {
  const auto found = types_.find(name);
  return found == types_.end() ? nullptr : &found->second;
}

}  // namespace earmark::graph
