#pragma once

#include <filesystem>

#include "graph/cache.hpp"
#include "graph/observer.hpp"

namespace earmark::graph {

/// What a run may use. None of it changes a result.
struct Resources {
  std::size_t memory_bytes = std::size_t{1} << 30;  ///< For waiting segments and models.
  std::filesystem::path spill_folder;               ///< Empty for the temporary folder.
  Cache* cache = nullptr;
  Observer* observer = &no_observer();
  /// Has the cache hold the values of the whole segment scope instead of snapshots, so that no
  /// segment node runs twice. The segments may then have no snapshots of their own.
  bool caches_whole_segments = false;
};

}  // namespace earmark::graph
