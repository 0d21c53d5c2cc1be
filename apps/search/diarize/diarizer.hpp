#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/search/speakers/database.hpp"
#include "graph/resources.hpp"
#include "nodes/diarization/turns.hpp"

namespace earmark::diarize {

/// One person in a recording.
struct Participant {
  std::string speaker;  ///< Their name in the database; empty for a stranger.
  double talk_s = 0;
};

struct SpokenTurn {
  diarization::Turn turn;
  int side = 0;
  std::size_t person = 0;
};

/// Who spoke when in one recording.
struct Conversation {
  std::string path;

  std::vector<Participant> people;  ///< By window, then side, then first appearance.
  std::vector<SpokenTurn> turns;    ///< In order of their starts.
  bool has_failed = false;          ///< Then it has no people, and the observer has been told why.

  /// The speaker's name, or else such as "voice2".
  std::string label_of(std::size_t person) const;
};

struct DiarizeOptions {
  std::optional<int> speakers;  ///< In each recording, if that is known.
  /// Names the people who match its speakers, at the rate of a scan. It is only read.
  speakers::Database* database = nullptr;
};

/// Diarizes the recordings in files, folders and archives, and hands them to `take` in order. The
/// memory that a recording takes grows only by its turns.
void diarize(const std::vector<std::string>& paths, const graph::System& system,
             const DiarizeOptions& options, const graph::Resources& resources,
             const std::function<void(const Conversation&)>& take);

}  // namespace earmark::diarize
