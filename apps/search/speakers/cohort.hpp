#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/search/speakers/database.hpp"

// The people whom scans have met, against whom scores are normalised. The database keeps them,
// without names or paths, as the trained part of the system's node that can be refitted.

namespace earmark::speakers {

/// How many voices the cohort has been offered. It rises with every change to the cohort.
std::int64_t voices_met(Database& database);

/// `system` with the database's cohort, if it has one for that system.
std::optional<graph::System> stored_fit(Database& database, graph::System system);

/// The same or else `system`, for scoring voices that scans have offered to the cohort.
graph::System fit_for_met_voices(Database& database, const graph::System& system);

/// `system`, having met the people in these voiceprints too.
graph::System fit_to(const graph::System& system, std::span<const graph::Snapshot> voiceprints);

/// About how many people a system has met.
std::size_t people_in(const graph::System& system);

/// Takes voiceprints into the cohort. They are a sample of `voices`. `with_it` runs in the
/// transaction that stores the result, which waits its turn if another process changes the cohort.
void extend_cohort(Database& database, const graph::System& system,
                   std::span<const graph::Snapshot> voiceprints, std::size_t voices,
                   const std::function<void()>& with_it);

/// Deletes the cohort and all that was made from it. This and the next need a write transaction.
void drop_cohort(Database& database);

/// Also takes the people whom `calibrate --unlabelled` met out of the database's own system. Short
/// or poor recordings of a person cannot be recognised with certainty, so erasing one means erasing
/// all. Returns false if the system was fitted by release 0.1 in a way that cannot be undone.
bool forget_people_met(Database& database);

}  // namespace earmark::speakers
