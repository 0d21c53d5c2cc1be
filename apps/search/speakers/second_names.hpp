#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/search/speakers/models.hpp"

namespace earmark::speakers {

/// For each voiceprint, the one of `speakers` whose voice it clearly is, if any. It needs a
/// transaction, and holds a few models at a time.
std::vector<std::optional<std::string>> known_names_of(std::span<const graph::Snapshot> voiceprints,
                                                       std::span<const Speaker> speakers,
                                                       Database& database, const Scorer& scorer);

}  // namespace earmark::speakers
