#include "apps/search/speakers/cohort.hpp"

#include <algorithm>

#include "graph/hash.hpp"
#include "graph/training.hpp"

namespace earmark::speakers {
namespace {

/// Equal for two systems whose segment nodes are, so calibrating the trial nodes keeps a fit.
std::string fit_key(const graph::System& system) {
  std::vector<std::string> facts = fingerprints(system.pipeline, graph::Counting::all_options);
  facts.resize(system.pipeline.end_of(graph::Scope::segment));
  for (std::size_t node = 0; node < facts.size(); ++node) {
    const auto part = system.parts.find(system.pipeline.nodes[node].name);
    if (part != system.parts.end()) facts[node] += part->second.hash;
  }
  return graph::hash_of(facts);
}

}  // namespace

std::string cohort_id(Database& database) {
  return database.value<std::string>("SELECT cohort FROM settings").value_or("");
}

std::size_t cohort_size(Database& database) {
  return database.value<std::size_t>("SELECT count(*) FROM cohort").value_or(0);
}

std::vector<graph::Snapshot> cohort_voiceprints(Database& database) {
  std::vector<graph::Snapshot> voiceprints;
  Rows rows = database.query("SELECT bytes FROM cohort ORDER BY id");
  for (std::string_view stored; rows.next(stored);) {
    voiceprints.push_back(std::make_shared<std::string>(database.verified(stored)));
  }
  return voiceprints;
}

std::optional<graph::System> stored_fit(Database& database, graph::System system) {
  Rows rows = database.query("SELECT node, bytes FROM fits WHERE system = ?", fit_key(system));
  bool any = false;
  for (std::string_view name, stored; rows.next(name, stored); any = true) {
    const auto node = std::ranges::find(system.pipeline.nodes, name, &graph::Node::name);
    if (node == system.pipeline.nodes.end() || !node->type->refit) return {};
    system.set_part_bytes(*node, database.verified(stored));
  }
  if (!any) return {};
  return system;
}

graph::System fit_to(const graph::System& system, std::span<const graph::Snapshot> voiceprints) {
  std::vector<graph::Segment> segments;
  for (const graph::Snapshot& voiceprint : voiceprints) {
    segments.push_back({.name = std::to_string(segments.size()), .snapshot = voiceprint});
  }
  return graph::refit(system, segments);
}

void keep_cohort(Database& database, std::span<const graph::Snapshot> voiceprints,
                 const std::string& id) {
  database.run_script("DELETE FROM cohort; DELETE FROM fits; DELETE FROM states");
  for (const graph::Snapshot& voiceprint : voiceprints) {
    database.run("INSERT INTO cohort(bytes) VALUES(?)",
                 Bytes{Database::with_checksum(*voiceprint)});
  }
  database.run("UPDATE settings SET cohort = ?", id);
}

void keep_fit(Database& database, const graph::System& system, const graph::System& fitted) {
  const std::string key = fit_key(system);
  database.run("DELETE FROM fits WHERE system = ?", key);
  for (const graph::Node& node : fitted.pipeline.nodes) {
    if (!node.type->refit) continue;
    database.run("INSERT INTO fits VALUES(?, ?, ?)", key, node.name,
                 Bytes{Database::with_checksum(fitted.part_bytes(node))});
  }
}

}  // namespace earmark::speakers
