#pragma once

#include <string>
#include <vector>

#include "apps/search/speakers/journal.hpp"

// Corrections that reach beyond one journal entry.
namespace earmark::speakers {

/// Runs `take_out`, which removes entries from the speaker's journal, and then undoes the updates
/// that matched only because of those. Returns them. It needs a write transaction.
std::vector<JournalEntry> with_what_it_drew_in(Database& database, const graph::System& system,
                                               Speaker& speaker,
                                               const std::function<void()>& take_out);

void rename_speaker(Database& database, const std::string& name, const std::string& to);

/// Gives all that is `name`'s to `into`, with speech that both have counted once.
void merge_speakers(Database& database, const std::string& name, const std::string& into);

}  // namespace earmark::speakers
