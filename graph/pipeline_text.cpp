#include "graph/pipeline_text.hpp"

#include <algorithm>

namespace earmark::graph {
namespace {

std::string describe_port(const std::string& name, const PortSpec& port) {
  constexpr std::array<std::string_view, 4> qualifiers{"", "optional ", "each segment's ",
                                                       "a node's trained "};
  return fmt::format("`{}` ({}{})", name, qualifiers.at(static_cast<std::size_t>(port.kind)),
                     port.type->name);
}

std::string table_of(const Pipeline& pipeline, const Node& node) {
  std::string text = fmt::format("\n[{}.{}]\ntype = \"{}\"\n", name_of(node.scope()), node.name,
                                 node.type->spec.type);
  std::vector<std::string> links;
  for (std::size_t port = 0; port < node.inputs.size(); ++port) {
    if (!node.inputs[port]) continue;
    links.push_back(fmt::format("{} = \"{}\"", node.type->spec.ports[port],
                                pipeline.nodes[*node.inputs[port]].name));
  }
  if (!links.empty()) text += fmt::format("in = {{ {} }}\n", join(links));
  if (pipeline.update && &node == &pipeline.nodes[pipeline.update->node]) {
    text += fmt::format("updates = \"{}\"\n", pipeline.nodes[pipeline.update->model].name);
  }
  for (const auto& [name, setting] : node.settings) {
    text += fmt::format("{} = {}\n", name, text_of(setting));
  }
  return text;
}

std::string toml_of(const Pipeline& pipeline, std::span<const Scope> scopes) {
  std::string text = fmt::format("description = {}\n\n[training]\ncopies = {}\n",
                                 text_of(pipeline.description), pipeline.training_copies);
  for (const Scope scope : scopes) {
    for (const Node& node : pipeline.nodes) {
      if (node.scope() == scope) text += table_of(pipeline, node);
    }
  }
  text += "\n[output]\n";
  for (const auto& [name, node] : pipeline.outputs) {
    if (std::ranges::count(scopes, pipeline.nodes[node].scope()) == 0) continue;
    text += fmt::format("{} = \"{}\"\n", name, pipeline.nodes[node].name);
  }
  return text;
}

}  // namespace

Pipeline with_defaults(Pipeline pipeline) {
  for (Node& node : pipeline.nodes) {
    for (const OptionSpec& option : node.type->spec.options) {
      if (option.accepts(option.fallback)) node.settings.emplace(option.name, option.fallback);
    }
  }
  return pipeline;
}

std::string to_toml(const Pipeline& pipeline) {
  const SearchOptions& search = pipeline.search;
  return toml_of(pipeline, scopes_in_running_order) +
         fmt::format("\n[search]\nfalse_alarm_rate = {}\nunsure_rate = {}\nadaptation_rate = {}\n",
                     search.false_alarm_rate, search.unsure_rate, search.adaptation_rate);
}

std::string trials_to_toml(const Pipeline& pipeline) {
  return toml_of(pipeline, std::array{Scope::segment, Scope::model, Scope::trial});
}

std::string to_dot(const Pipeline& pipeline) {
  std::string text =
      "digraph pipeline {\n  graph [fontname=Helvetica, labeljust=l, color=gray60]\n"
      "  node [fontname=Helvetica, shape=box, style=\"rounded,filled\", fillcolor=white]\n"
      "  edge [fontname=Helvetica]\n";
  for (const Scope scope : scopes_in_running_order) {
    text += fmt::format("  subgraph cluster_{0} {{\n    label=\"once per {0}\"\n", name_of(scope));
    for (const Node& node : pipeline.nodes) {
      if (node.scope() != scope) continue;
      text += fmt::format("    \"{0}\" [label=\"{0}\\n{1}\"{2}]\n", node.name, node.type->spec.type,
                          node.type->part != nullptr ? ", fillcolor=lightblue" : "");
    }
    text += "  }\n";
  }
  for (const Node& node : pipeline.nodes) {
    for (const std::size_t input : node.value_inputs()) {
      text += fmt::format("  \"{}\" -> \"{}\"\n", pipeline.nodes[input].name, node.name);
    }
  }
  if (const auto& update = pipeline.update) {
    text += fmt::format("  \"{}\" -> \"{}\" [style=dashed, label=updates, constraint=false]\n",
                        pipeline.nodes[update->node].name, pipeline.nodes[update->model].name);
  }
  for (const auto& [name, node] : pipeline.outputs) {
    if (pipeline.nodes[node].scope() == Scope::recording) {
      text += fmt::format("  \"{}\" -> \"{}\" [style=bold, label=\"each segment\"]\n",
                          pipeline.nodes[node].name, pipeline.nodes.front().name);
      continue;
    }
    text += fmt::format("  \"output {0}\" [label=\"{0}\", shape=plaintext]\n", name);
    text += fmt::format("  \"{}\" -> \"output {}\"\n", pipeline.nodes[node].name, name);
  }
  return text + "}\n";
}

std::string to_markdown(const NodeType& type) {
  const Spec& spec = type.spec;
  std::vector<std::string> ports;
  for (std::size_t port = 0; port < spec.ports.size(); ++port) {
    ports.push_back(describe_port(spec.ports[port], type.ports[port]));
  }
  std::string text =
      fmt::format("## {}\n\n{}\n\nScope: {}. Inputs: {}. Output: {}.", spec.type, spec.help,
                  name_of(spec.scope), ports.empty() ? "none" : join(ports), type.output->name);
  if (type.fit) text += " Fitted by `train`.";
  if (type.refit) text += " Refitted by `calibrate --unlabelled`.";
  if (type.calibrate) text += " Fitted by `calibrate`.";
  text += "\n";
  if (!spec.options.empty())
    text += "\n| Option | Default | Values | Meaning |\n|---|---|---|---|\n";
  for (const OptionSpec& option : spec.options) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", option.name, text_of(option.fallback),
                        option.expected(), option.help);
  }
  return text;
}

}  // namespace earmark::graph
