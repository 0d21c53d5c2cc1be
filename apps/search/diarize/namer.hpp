#pragma once

#include <limits>
#include <string>
#include <vector>

#include "apps/search/scan/extraction.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::diarize {

struct Naming {
  std::string speaker;  ///< Empty for a stranger.
  /// The lowest false-alarm rate at which a scan would give the name.
  double rate = std::numeric_limits<double>::infinity();
};

/// Says which of a database's speakers each voice is, and changes nothing.
class Namer {
 public:
  Namer(speakers::Database& database, const graph::System& system, graph::Observer& observer);

  /// One for each of the window's voices. `path` is for messages.
  std::vector<Naming> name(const scan::WindowVoices& window, const std::string& path) const;

 private:
  speakers::Scorer scorer_;
  speakers::Models models_;
  graph::Observer& observer_;
};

}  // namespace earmark::diarize
