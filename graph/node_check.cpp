#include "graph/node_check.hpp"

#include <algorithm>

namespace earmark::graph {
namespace {

bool is_plain_name(std::string_view name) {
  const auto plain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, plain);
}

class NodeChecker {
 public:
  NodeChecker(const Declaration& declaration, const Registry& registry, Diagnostics& diagnostics)
      : declared_(declaration.nodes), registry_(registry), diagnostics_(diagnostics) {
    pipeline.description = declaration.description;
    for (const NodeDeclaration& node : declared_) add_node(node);
    for (std::size_t node = 0; node < declared_.size(); ++node) connect(node);
    for (std::size_t node = 0; node < declared_.size(); ++node) check_update(node);
    check_outputs(declaration.outputs);

    Spec training{.type = "[training]"};
    training.option("copies", pipeline.training_copies, {0, 1000}, "");
    assign(training, check_options(declaration.training, training));
    Spec search{.type = "[search]"};
    search.option("false_alarm_rate", pipeline.search.false_alarm_rate, {1e-9, 1}, "");
    search.option("unsure_rate", pipeline.search.unsure_rate, {0, 1}, "");
    search.option("adaptation_rate", pipeline.search.adaptation_rate, {0, 1}, "");
    assign(search, check_options(declaration.search, search));
  }

  Pipeline pipeline;

 private:
  template <class... Args>
  void error(const Place& place, fmt::format_string<Args...> message, Args&&... args) {
    diagnostics_.add(place, fmt::format(message, std::forward<Args>(args)...));
  }

  void add_node(const NodeDeclaration& declared) {
    if (!is_plain_name(declared.name) || declared.name == "output" || declared.name == "training") {
      error(declared.place, "a node's name is letters, digits and _, and not output or training");
    } else if (std::ranges::count(names_, declared.name) > 0) {
      error(declared.place, "another node is already named '{}'", declared.name);
    }
    names_.push_back(declared.name);
    Node& node = pipeline.nodes.emplace_back(Node{declared.name, type_of_node(declared)});
    if (node.type != nullptr) node.settings = check_options(declared.options, node.type->spec);
  }

  const NodeType* type_of_node(const NodeDeclaration& declared) {
    if (!declared.type) {
      error(declared.place, "node '{}' has no type; 'earmark pipeline nodes' lists them",
            declared.name);
      return nullptr;
    }
    const auto& [name, key_place, place] = *declared.type;
    const NodeType* type = registry_.find(name);
    if (type == nullptr) {
      std::vector<std::string> known;
      for (const auto& entry : registry_.types()) known.push_back(entry.first);
      error(place, "unknown node type '{}'; {}", name, suggest(name, known));
    } else if (type->spec.scope != declared.scope) {
      error(place, "'{}' is a {} node; declare it as [{}.{}]", name, name_of(type->spec.scope),
            name_of(type->spec.scope), declared.name);
    }
    return type;
  }

  Settings check_options(const std::map<std::string, Placed<Setting>>& given, const Spec& spec) {
    Settings settings;
    for (const auto& [name, setting] : given) {
      const OptionSpec* option = spec.find_option(name);
      if (option == nullptr) {
        std::vector<std::string> known(spec.options.size());
        std::ranges::transform(spec.options, known.begin(), &OptionSpec::name);
        error(setting.key_place, "{} has no option '{}'; {}", spec.type, name,
              suggest(name, known));
      } else if (!option->accepts(setting.value)) {
        error(setting.value_place, "'{}' must be {}", name, option->expected());
      } else {
        settings[name] = setting.value;
      }
    }
    return settings;
  }

  /// The node that a link names, when it exists and has a known type.
  std::optional<std::size_t> resolve(const Placed<std::string>& link) {
    const std::size_t node = std::ranges::find(names_, link.value) - names_.begin();
    if (node == names_.size()) {
      error(link.value_place, "no node is named '{}'; {}", link.value, suggest(link.value, names_));
      return std::nullopt;
    }
    if (declared_[node].updates) {
      error(link.value_place, "'{}' updates a model, so nothing else can read it", link.value);
    }
    return pipeline.nodes[node].type != nullptr ? std::optional(node) : std::nullopt;
  }

  void connect(std::size_t position) {
    const NodeDeclaration& declared = declared_[position];
    Node& node = pipeline.nodes[position];
    if (node.type == nullptr) return;
    const std::vector<std::string>& ports = node.type->spec.ports;
    node.inputs.resize(ports.size());
    for (const auto& [name, link] : declared.inputs) {
      const std::size_t port = std::ranges::find(ports, name) - ports.begin();
      if (port == ports.size()) {
        error(link.key_place, "{} has no input '{}'; {}", node.type->spec.type, name,
              suggest(name, ports));
      } else if ((node.inputs[port] = resolve(link))) {
        check_link(node, port, link.value_place);
      }
    }
    for (std::size_t port = 0; port < ports.size(); ++port) {
      const PortSpec& spec = node.type->ports[port];
      if (spec.kind != PortSpec::Kind::optional && !declared.inputs.contains(ports[port])) {
        error(declared.place, "node '{}' needs its input '{}' ({})", node.name, ports[port],
              spec.type->name);
      }
    }
  }

  void check_link(const Node& node, std::size_t port, const Place& place) {
    const PortSpec& spec = node.type->ports[port];
    const Node& source = pipeline.nodes[*node.inputs[port]];
    const std::string& name = node.type->spec.ports[port];
    const bool is_part = spec.kind == PortSpec::Kind::part;
    const ValueType* given = is_part ? source.type->part : source.type->output;
    if (given == nullptr || *given != *spec.type) {
      error(place, "input '{}' takes {}, but '{}' {} {}", name, spec.type->name, source.name,
            is_part ? "trains" : "gives", given != nullptr ? given->name : "nothing");
      return;
    }
    const bool reachable =
        is_part || spec.kind == PortSpec::Kind::each
            ? source.scope() == Scope::segment
            : source.scope() == node.scope() ||
                  (node.scope() == Scope::trial && source.scope() != Scope::recording);
    if (!reachable) {
      error(place, "input '{}' of a {} node cannot come from the {} node '{}'", name,
            name_of(node.scope()), name_of(source.scope()), source.name);
    }
  }

  void check_update(std::size_t position) {
    const Node& node = pipeline.nodes[position];
    const auto& link = declared_[position].updates;
    if (!link || node.type == nullptr) return;
    const auto model = resolve(*link);
    if (!model) return;
    std::vector<std::size_t> from_trial = node.value_inputs();
    std::erase_if(from_trial,
                  [&](std::size_t input) { return pipeline.nodes[input].scope() != Scope::trial; });
    const Node& target = pipeline.nodes[*model];
    if (pipeline.update) {
      error(link->key_place, "only one node can update a model");
    } else if (node.scope() != Scope::trial || target.scope() != Scope::model) {
      error(link->key_place, "'updates' leads from a trial node to a model node");
    } else if (*node.type->output != *target.type->output) {
      error(link->value_place, "'{}' gives {}, but '{}' holds {}", node.name,
            node.type->output->name, target.name, target.type->output->name);
    } else if (from_trial.size() != 1 ||
               *pipeline.nodes[from_trial[0]].type->output != *type_of<Weight>()) {
      error(link->key_place, "a node that updates reads exactly one trial node: a gate");
    } else {
      pipeline.update = Update{position, *model, from_trial[0]};
    }
  }

  void check_outputs(const Links& outputs) {
    if (outputs.empty()) error({}, "there is no [output] table, such as score = \"my_node\"");
    for (const auto& [name, link] : outputs) {
      const auto source = resolve(link);
      if (!source) continue;
      const Node& node = pipeline.nodes[*source];
      if (!is_plain_name(name)) error(link.key_place, "an output's name is letters, digits and _");
      if (node.scope() == Scope::model ||
          (node.scope() == Scope::trial && node.type->output->to_number == nullptr)) {
        error(link.value_place,
              "an output is a recording or segment node, or a trial node that gives a number");
      }
      pipeline.outputs[name] = *source;
    }
  }

  const std::vector<NodeDeclaration>& declared_;
  const Registry& registry_;
  Diagnostics& diagnostics_;
  std::vector<std::string> names_;
};

}  // namespace

Pipeline check_nodes(const Declaration& declaration, const Registry& registry,
                     Diagnostics& diagnostics) {
  return NodeChecker(declaration, registry, diagnostics).pipeline;
}

}  // namespace earmark::graph
