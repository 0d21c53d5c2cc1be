#pragma once

#include "apps/search/speakers/database.hpp"
#include "graph/resources.hpp"

namespace earmark::speakers {

struct SystemChange {
  std::size_t recordings = 0;  ///< Read again.
  /// A line for each update whose audio is gone. It stays on record, but not in the model.
  std::vector<std::string> lost_updates;
};

/// Makes `system` the database's own. If it makes other voiceprints, every model's audio is read
/// again, and the cohort is dropped; names, histories and reviews stay. Throws, and changes
/// nothing, unless every enrolment can be read as it was.
SystemChange change_system(Database& database, const graph::System& system,
                           const graph::Resources& resources);

}  // namespace earmark::speakers
