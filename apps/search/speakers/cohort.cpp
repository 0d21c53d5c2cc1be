#include "apps/search/speakers/cohort.hpp"

#include <algorithm>

#include "graph/hash.hpp"
#include "graph/training.hpp"
#include "nodes/loading.hpp"
#include "nodes/vectors/domain.hpp"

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

/// Null for a node with another kind of part.
std::shared_ptr<const vectors::Domain> domain_of(const graph::System& system,
                                                 const graph::Node& node) {
  if (node.type->part == nullptr || *node.type->part != *graph::type_of<vectors::Domain>())
    return {};
  return std::static_pointer_cast<const vectors::Domain>(system.part(node));
}

/// Release 0.1 kept the voiceprints of one archive beside its fit. They start the cohort afresh.
std::vector<graph::Snapshot> first_release_cohort(Database& database) {
  std::vector<graph::Snapshot> voiceprints;
  Rows rows = database.query("SELECT bytes FROM cohort ORDER BY id");
  for (std::string_view stored; rows.next(stored);) {
    voiceprints.push_back(std::make_shared<std::string>(database.verified(stored)));
  }
  return voiceprints;
}

void keep_fit(Database& database, const graph::System& system, const graph::System& fitted) {
  const std::string key = fit_key(system);
  database.run("DELETE FROM fits WHERE system = ? OR EXISTS (SELECT 1 FROM cohort)", key);
  database.run_script("DELETE FROM cohort; DELETE FROM states");
  for (const graph::Node& node : fitted.pipeline.nodes) {
    if (!node.type->refit) continue;
    database.run("INSERT INTO fits VALUES(?, ?, ?)", key, node.name,
                 Bytes{Database::with_checksum(fitted.part_bytes(node))});
  }
}

}  // namespace

std::int64_t voices_met(Database& database) {
  return database.value<std::int64_t>("SELECT voices_met FROM settings").value_or(0);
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

graph::System fit_for_met_voices(Database& database, const graph::System& system) {
  std::optional<graph::System> fitted = stored_fit(database, system);
  if (!fitted) return system;
  for (const graph::Node& node : fitted->pipeline.nodes) {
    if (const auto domain = domain_of(*fitted, node)) {
      fitted->set_part(node, std::make_shared<vectors::Domain>(domain->for_met_voices()));
    }
  }
  return std::move(*fitted);
}

graph::System fit_to(const graph::System& system, std::span<const graph::Snapshot> voiceprints) {
  std::vector<graph::Segment> segments;
  for (const graph::Snapshot& voiceprint : voiceprints) {
    segments.push_back({.name = std::to_string(segments.size()), .snapshot = voiceprint});
  }
  return graph::refit(system, segments);
}

std::size_t people_in(const graph::System& system) {
  std::size_t people = 0;
  for (const graph::Node& node : system.pipeline.nodes) {
    if (const auto domain = domain_of(system, node))
      people = std::max(people, domain->people_met());
  }
  return people;
}

void extend_cohort(Database& database, const graph::System& system,
                   std::span<const graph::Snapshot> voiceprints, std::size_t voices,
                   const std::function<void()>& with_it) {
  for (;;) {
    Transaction reading(database, Transaction::Mode::read);
    const std::int64_t met = voices_met(database);
    const std::vector<graph::Snapshot> earlier = first_release_cohort(database);
    const std::optional<graph::System> stored = stored_fit(database, system);
    reading.commit();
    const graph::System fitted =
        fit_to(earlier.empty() ? stored.value_or(system) : fit_to(system, earlier), voiceprints);
    Transaction writing(database, Transaction::Mode::write);
    if (voices_met(database) != met) continue;
    keep_fit(database, system, fitted);
    database.run("UPDATE settings SET voices_met = voices_met + ?", voices);
    with_it();
    return writing.commit();
  }
}

void drop_cohort(Database& database) {
  database.run_script(
      "DELETE FROM cohort; DELETE FROM fits; DELETE FROM states; DELETE FROM waiting; "
      "UPDATE settings SET voices_met = voices_met + 1, windows_met = NULL");
}

bool forget_people_met(Database& database) {
  drop_cohort(database);
  graph::System system = database.system("");
  const std::string before = system.fingerprint();
  bool is_complete = true;
  for (const graph::Node& node : system.pipeline.nodes) {
    auto domain = domain_of(system, node);
    if (!domain) continue;
    if (domain->impostors) {
      // That fit replaced the training audio's centre and cohort, which only the starter still has.
      const graph::System starter = load_system("");
      if (starter.snapshot_fingerprint() == system.snapshot_fingerprint()) {
        domain = domain_of(starter, starter.pipeline.nodes[starter.pipeline.snapshot_cut()]);
      } else {
        is_complete = false;
      }
    }
    system.set_part(node, std::make_shared<vectors::Domain>(domain->forgetting()));
  }
  if (system.fingerprint() != before) database.adopt(system);
  return is_complete;
}

}  // namespace earmark::speakers
