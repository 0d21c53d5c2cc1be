#pragma once

#include "apps/search/scan/ledger.hpp"

// Windows with a voice that may be a match, but had no neighbours to tell. The database keeps their
// voiceprints until the cohort has met a batch more, so they are judged again without their audio.

namespace earmark::scan {

/// Notes how a window came out. It needs the write transaction that judged it.
void record_waiting(speakers::Database& database, std::int64_t file, const Arrival& arrival,
                    bool lacks_neighbours, std::size_t voices_to_wait);

bool is_waiting(speakers::Database& database, std::int64_t file);

/// The first few that have not been tried with today's cohort, in the order they came. It drops
/// those of which the ledger no longer knows.
std::vector<Arrival> windows_to_retry(speakers::Database& database, Ledger& ledger);

/// Keeps only the latest few, for the next scan.
void trim_waiting(speakers::Database& database);

}  // namespace earmark::scan
