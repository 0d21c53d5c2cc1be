#include "graph/pipeline.hpp"

#include <algorithm>

#include "graph/hash.hpp"

namespace earmark::graph {

std::vector<std::size_t> Node::value_inputs() const {
  std::vector<std::size_t> sources;
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    if (inputs[port] && type->ports[port].kind != PortSpec::Kind::part) {
      sources.push_back(*inputs[port]);
    }
  }
  return sources;
}

std::size_t Pipeline::end_of(Scope scope) const {
  return std::ranges::count_if(nodes, [&](const Node& node) { return node.scope() <= scope; });
}

std::size_t Pipeline::snapshot_cut() const {
  const auto is_past = [](const Node& node) {
    return node.scope() != Scope::segment || node.type->refit;
  };
  return std::ranges::find_if(nodes, is_past) - nodes.begin();
}

std::size_t Pipeline::last_reader(std::size_t node) const {
  for (const auto& [name, source] : outputs) {
    if (source == node) return nodes.size();
  }
  std::size_t reader = nodes.size() - 1;
  while (reader > node && std::ranges::count(nodes[reader].value_inputs(), node) == 0) --reader;
  return reader;
}

std::vector<std::string> fingerprints(const Pipeline& pipeline, Counting counting) {
  std::vector<std::string> hashes;
  for (const Node& node : pipeline.nodes) {
    std::vector<std::string> facts{node.type->spec.type};
    for (const auto& [name, setting] : node.settings) {
      if (counting == Counting::all_options || node.type->spec.find_option(name)->shapes_training) {
        facts.push_back(name + "=" + text_of(setting));
      }
    }
    // A recording node is fitted without examples, so its inputs do not shape its part.
    const bool has_inputs = counting == Counting::all_options || node.scope() != Scope::recording;
    for (std::size_t port = 0; has_inputs && port < node.inputs.size(); ++port) {
      const auto& input = node.inputs[port];
      if (input) facts.push_back(node.type->spec.ports[port] + "<" + hashes[*input]);
    }
    hashes.push_back(hash_of(facts));
  }
  return hashes;
}

void write_values(const Pipeline& pipeline, std::span<const Value> values, ByteWriter& writer) {
  writer(static_cast<std::size_t>(values.size() - std::ranges::count(values, nullptr)));
  for (std::size_t node = 0; node < values.size(); ++node) {
    if (!values[node]) continue;
    writer(node);
    pipeline.nodes[node].type->output->write(values[node].get(), writer);
  }
}

std::string values_to_bytes(const Pipeline& pipeline, std::span<const Value> values) {
  ByteWriter measure;
  write_values(pipeline, values, measure);
  std::string bytes;
  bytes.reserve(measure.size());
  ByteWriter writer(&bytes);
  write_values(pipeline, values, writer);
  return bytes;
}

Values values_from_bytes(const Pipeline& pipeline, std::string_view bytes) {
  Values values(pipeline.nodes.size());
  ByteReader reader(bytes);
  std::size_t count = 0;
  for (reader(count); count > 0; --count) {
    std::size_t node = 0;
    reader(node);
    if (node >= values.size()) fail("stored values belong to another pipeline");
    values[node] = pipeline.nodes[node].type->output->read(reader);
  }
  reader.expect_end();
  return values;
}

}  // namespace earmark::graph
