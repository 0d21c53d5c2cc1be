#pragma once

#include "apps/search/speakers/journal.hpp"
#include "graph/observer.hpp"

// The user's corrections. Each is one transaction.
namespace earmark::speakers {

struct TakenOut {
  std::vector<JournalEntry> named;
  std::vector<JournalEntry> drawn_in;  ///< Updates that matched only because of those.
};

/// Throws unless the name's history has these entries. An enrolment or a confirmed match takes
/// with it the updates that it drew in.
TakenOut undo_updates(Database& database, const graph::System& system, const std::string& name,
                      std::span<const std::int64_t> ids);

/// Makes a match a hit whatever its score, and has the model learn from it. No voiceprint of a
/// match is kept, so the audio is read again. Returns why nothing could be learnt, or an empty
/// text.
std::string confirm_match(Database& database, const graph::System& system, const std::string& name,
                          std::int64_t id);

/// Takes a match out of the hits and the model, for good. Returns the updates that it had drawn
/// in, which go too.
std::vector<JournalEntry> reject_match(Database& database, const graph::System& system,
                                       const std::string& name, std::int64_t id);

struct Removal {
  std::vector<std::string> updates;  ///< For each update that another speaker lost, their name.
  bool is_system_clean = true;       ///< See forget_people_met().
};

/// Deletes all that is the person's, what may be in other models, and the cohort.
Removal remove_speaker(Database& database, const graph::System& system, const std::string& name);

}  // namespace earmark::speakers
