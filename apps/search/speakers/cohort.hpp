#pragma once

#include "apps/search/speakers/database.hpp"

// The nameless sample of an archive's voices by which a system is fitted to that archive.
namespace earmark::speakers {

/// Tells one sample from another, and outlasts the removal of a person's voices from it. Empty
/// when there is no cohort.
std::string cohort_id(Database& database);

std::size_t cohort_size(Database& database);
std::vector<graph::Snapshot> cohort_voiceprints(Database& database);

/// `system` as the database has it fitted to the cohort, if it has.
std::optional<graph::System> stored_fit(Database& database, graph::System system);

/// Throws when the voices are too few.
graph::System fit_to(const graph::System& system, std::span<const graph::Snapshot> voiceprints);

/// Replaces the cohort, and drops all that was made from the old one. This and the next need a
/// write transaction.
void keep_cohort(Database& database, std::span<const graph::Snapshot> voiceprints,
                 const std::string& id);
void keep_fit(Database& database, const graph::System& system, const graph::System& fitted);

}  // namespace earmark::speakers
