#pragma once

#include "apps/cluster/shard.hpp"
#include "apps/search/scan/scanner.hpp"

// A shard of a scan finds the voices in its share of the recordings, and leaves their voiceprints
// in the cache. The merge is an ordinary scan, which finds them there.
namespace earmark::cluster {

/// A private copy of a database as it is at one moment, removed with this object.
class DatabaseCopy {
 public:
  DatabaseCopy(const std::filesystem::path& original, std::filesystem::path copy);
  DatabaseCopy(const DatabaseCopy&) = delete;
  DatabaseCopy& operator=(const DatabaseCopy&) = delete;
  ~DatabaseCopy();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Hears what `scanner` would of the shard's recordings, which their paths alone decide, and
/// returns how many windows that is. What fails is left for the merge to report.
std::size_t extract_share(const scan::Scanner& scanner, speakers::Database& snapshot,
                          const std::vector<std::string>& paths, Shard shard,
                          const audio::Walker::Admit& admit, const graph::Resources& resources);

}  // namespace earmark::cluster
