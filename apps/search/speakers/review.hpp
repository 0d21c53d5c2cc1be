#pragma once

#include "apps/search/speakers/database.hpp"
#include "graph/observer.hpp"

// The user's corrections. Each is one transaction.
namespace earmark::speakers {

/// Throws unless the name's history has these updates; says what each was.
std::vector<std::string> undo_updates(Database& database, const std::string& name,
                                      std::span<const std::int64_t> ids);

/// Makes a match a hit whatever its score, and has the model learn from it. No voiceprint of a
/// match is kept, so the audio is read again. Returns why nothing could be learnt, or an empty
/// text.
std::string confirm_match(Database& database, const graph::System& system, const std::string& name,
                          std::int64_t id);

/// Takes a match out of the hits and the model, for good.
void reject_match(Database& database, const std::string& name, std::int64_t id);

/// Deletes all that is the person's, and the cohort's voices that may be; returns how many those
/// were. Their bytes are overwritten, and the file is rebuilt.
std::size_t remove_speaker(Database& database, const graph::System& system,
                           const std::string& name);

}  // namespace earmark::speakers
