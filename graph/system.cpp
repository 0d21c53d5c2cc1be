#include "graph/system.hpp"

#include <algorithm>

#include "graph/checksum.hpp"
#include "graph/hash.hpp"
#include "graph/pipeline_text.hpp"

namespace earmark::graph {
namespace {

constexpr ChecksummedFormat system_format{"system", 2};

void read_parts(ByteReader& reader, System& system) {
  for (const Node& node : system.pipeline.nodes) {
    std::optional<std::string> hash;
    reader(hash);
    if (hash ? node.type->part == nullptr : static_cast<bool>(node.type->fit)) {
      fail("the trained part of '{}' does not fit its node", node.name);
    }
    if (hash) system.parts[node.name] = {node.type->part->read(reader), *hash};
  }
  reader.expect_end();
}

}  // namespace

Value System::part(const Node& node) const {
  const auto found = parts.find(node.name);
  return found == parts.end() ? nullptr : found->second.value;
}

void System::set_part(const Node& node, Value value) {
  parts[node.name].value = std::move(value);
  parts[node.name].hash = hash_bytes(part_bytes(node));
}

std::string System::part_bytes(const Node& node) const {
  std::string bytes;
  ByteWriter writer(&bytes);
  node.type->part->write(parts.at(node.name).value.get(), writer);
  return bytes;
}

void System::set_part_bytes(const Node& node, std::string_view bytes) {
  ByteReader reader(bytes);
  Value value = node.type->part->read(reader);
  reader.expect_end();
  parts[node.name] = {std::move(value), hash_bytes(bytes)};
}

// Hashes the first `end` nodes, their parts, and which of their values are read later.
std::string System::fingerprint_before(std::size_t end) const {
  std::vector<std::string> facts = fingerprints(pipeline, Counting::all_options);
  facts.resize(end);
  for (std::size_t node = 0; node < end; ++node) {
    const auto part = parts.find(pipeline.nodes[node].name);
    if (part != parts.end()) facts[node] += part->second.hash;
    if (pipeline.last_reader(node) >= end) facts[node] += " kept";
  }
  return hash_of(facts);
}

std::string System::snapshot_fingerprint() const {
  return fingerprint_before(pipeline.snapshot_cut());
}

std::string System::fingerprint() const {
  return hash_of(fingerprint_before(pipeline.end_of(Scope::trial)), trials_to_toml(pipeline));
}

std::string System::recording_fingerprint() const {
  std::vector<std::string> facts = fingerprints(pipeline, Counting::all_options);
  facts.erase(facts.begin(), facts.begin() + pipeline.end_of(Scope::trial));
  for (const Node& node : pipeline.nodes) {
    if (node.scope() == Scope::recording && part(node)) facts.push_back(parts.at(node.name).hash);
  }
  return hash_of(facts, snapshot_fingerprint());
}

System untrained_system(const Pipeline& pipeline) {
  for (const Node& node : pipeline.nodes) {
    if (node.type->fit) {
      fail("node '{}' must be trained first; run 'earmark train' and use the system it writes",
           node.name);
    }
  }
  return {with_defaults(pipeline)};
}

std::string system_to_bytes(const System& system) {
  std::string contents;
  ByteWriter writer(&contents);
  writer(to_toml(system.pipeline), system.credit);
  for (const Node& node : system.pipeline.nodes) {
    const Value part = system.part(node);
    writer(part ? std::optional(system.parts.at(node.name).hash) : std::nullopt);
    if (part) node.type->part->write(part.get(), writer);
  }
  return system_format.wrap(contents);
}

System system_from_bytes(std::string_view bytes, std::string_view origin,
                         const Registry& registry) {
  ByteReader reader(system_format.unwrap(bytes, origin));
  try {
    System system;
    std::string text;
    reader(text, system.credit);
    system.pipeline = parse_pipeline(text, "its pipeline", registry);
    read_parts(reader, system);
    return system;
  } catch (const std::runtime_error& error) {
    fail("{}: this earmark cannot use the system: {}", origin, error.what());
  }
}

System with_overrides(const System& system, const Registry& registry,
                      std::span<const std::string> overrides) {
  if (overrides.empty()) return system;
  const Pipeline& before = system.pipeline;
  System changed{parse_pipeline(to_toml(before), "the system's pipeline", registry, overrides),
                 {},
                 system.credit};
  const auto trained_as = fingerprints(before, Counting::training_options);
  const auto wanted_as = fingerprints(changed.pipeline, Counting::training_options);
  for (std::size_t position = 0; position < wanted_as.size(); ++position) {
    const Node& node = changed.pipeline.nodes[position];
    const auto old = std::ranges::find(before.nodes, node.name, &Node::name);
    if (node.type->fit && trained_as[old - before.nodes.begin()] != wanted_as[position]) {
      fail("--set changes what node '{}' was trained on; give the same --set to 'earmark train'",
           node.name);
    }
    if (old->type == node.type && system.part(node)) {
      changed.parts[node.name] = system.parts.at(node.name);
    }
  }
  return changed;
}

}  // namespace earmark::graph
