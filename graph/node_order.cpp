// Turns a file's nodes into a running order.
#include <algorithm>
#include <utility>

#include "graph/node_check.hpp"

namespace earmark::graph {
namespace {

/// Every node after its inputs, otherwise in file order. Nodes on or after a cycle are left out.
std::vector<std::size_t> inputs_first(const Pipeline& pipeline) {
  std::vector<std::size_t> order;
  std::vector<bool> placed(pipeline.nodes.size());
  const auto is_placed = [&](std::optional<std::size_t> input) { return !input || placed[*input]; };
  for (std::size_t node = 0; node < placed.size();) {
    if (placed[node] || !std::ranges::all_of(pipeline.nodes[node].inputs, is_placed)) {
      ++node;
      continue;
    }
    placed[node] = true;
    order.push_back(std::exchange(node, 0));
  }
  return order;
}

void report_cycle(const Pipeline& pipeline, const std::vector<std::size_t>& order,
                  const Declaration& declaration, Diagnostics& diagnostics) {
  const auto is_left = [&](std::optional<std::size_t> node) {
    return node && std::ranges::count(order, *node) == 0;
  };
  std::size_t node = 0;
  while (!is_left(node)) ++node;
  std::vector<std::size_t> path;
  for (; std::ranges::count(path, node) == 0;
       node = **std::ranges::find_if(pipeline.nodes[node].inputs, is_left)) {
    path.push_back(node);
  }
  std::vector<std::string> names{pipeline.nodes[node].name};
  for (; path.back() != node; path.pop_back()) names.push_back(pipeline.nodes[path.back()].name);
  names.push_back(pipeline.nodes[node].name);
  diagnostics.add(declaration.nodes[node].place, "a cycle of inputs: " + join(names, " -> "));
}

/// Drops what no output needs, and puts late what a refit changes, so that snapshots hold the rest.
Pipeline arranged(Pipeline pipeline, std::vector<std::size_t> order) {
  std::vector<bool> used(order.size());
  for (const auto& [name, node] : pipeline.outputs) used[node] = true;
  if (pipeline.update) used[pipeline.update->node] = used[pipeline.update->model] = true;
  for (std::size_t i = order.size(); i-- > 0;) {
    const Node& node = pipeline.nodes[order[i]];
    if (!used[order[i]]) pipeline.unused.push_back(node.name);
    for (const auto& input : node.inputs) {
      if (input && used[order[i]]) used[*input] = true;
    }
  }

  std::vector<bool> late(order.size());
  for (const std::size_t position : order) {
    const Node& node = pipeline.nodes[position];
    const auto is_late = [&](std::optional<std::size_t> input) { return input && late[*input]; };
    late[position] = node.scope() == Scope::segment &&
                     (node.type->refit || std::ranges::any_of(node.inputs, is_late));
  }
  if (pipeline.update) late[pipeline.update->node] = true;
  std::vector<std::size_t> moved_to(order.size());
  std::erase_if(order, [&](std::size_t node) { return !used[node]; });
  std::ranges::stable_sort(order, {}, [&](std::size_t node) {
    return std::pair<Scope, bool>(pipeline.nodes[node].scope(), late[node]);
  });

  std::vector<Node> nodes;
  for (const std::size_t position : order) {
    moved_to[position] = nodes.size();
    for (auto& input : nodes.emplace_back(std::move(pipeline.nodes[position])).inputs) {
      if (input) input = moved_to[*input];
    }
  }
  pipeline.nodes = std::move(nodes);
  for (auto& [name, node] : pipeline.outputs) node = moved_to[node];
  if (auto& update = pipeline.update) {
    *update = {moved_to[update->node], moved_to[update->model], moved_to[update->gate]};
  }
  return pipeline;
}

}  // namespace

Pipeline parse_pipeline(std::string_view text, std::string_view origin, const Registry& registry,
                        std::span<const std::string> overrides) {
  if (text.size() > max_pipeline_bytes) {
    fail("{}: is larger than the limit of {} bytes", origin, max_pipeline_bytes);
  }
  Diagnostics diagnostics(origin, text);
  const Declaration declaration = declare(text, overrides, diagnostics);
  Pipeline pipeline = check_nodes(declaration, registry, diagnostics);
  std::vector<std::size_t> order = inputs_first(pipeline);
  if (order.size() < pipeline.nodes.size()) report_cycle(pipeline, order, declaration, diagnostics);
  diagnostics.throw_if_any();
  return arranged(std::move(pipeline), std::move(order));
}

}  // namespace earmark::graph
