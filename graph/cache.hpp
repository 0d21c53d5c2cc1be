#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "graph/observer.hpp"
#include "graph/spill_file.hpp"

namespace earmark::graph {

/// Finished work, keyed by a hash of everything that went into it. Thread-safe.
class Cache {
 public:
  virtual ~Cache() = default;

  /// `kind` is a word such as "segments".
  virtual std::optional<std::string> find(std::string_view kind, const std::string& key) = 0;
  virtual void keep(std::string_view kind, const std::string& key, std::string_view bytes) = 0;
};

/// A cache that outlives the run and that processes can share, also over NFS: one checksummed
/// file per entry, each written once and private to its owner.
class WorkFolder : public Cache {
 public:
  /// Creates the folder, or opens one that was made by the same `build`. That text names whatever
  /// changes a result's bits: the program's version and its SIMD target.
  WorkFolder(std::filesystem::path folder, const std::string& build, Observer& observer);

  /// A damaged entry is reported and counts as missing.
  std::optional<std::string> find(std::string_view kind, const std::string& key) override;
  void keep(std::string_view kind, const std::string& key, std::string_view bytes) override;

  const std::filesystem::path& path() const { return folder_; }
  /// How many entries of a kind this process has added.
  std::size_t added(const std::string& kind);

 private:
  std::filesystem::path file_of(std::string_view kind, const std::string& key) const;

  std::filesystem::path folder_;
  Observer& observer_;
  std::mutex mutex_;
  std::map<std::string, std::size_t> added_;
};

/// Overwrites and deletes every entry of a work folder, whichever build made it, and returns how
/// many there were. Throws for a folder that is not one.
std::size_t empty_work_folder(const std::filesystem::path& folder);

/// A cache that leaves nothing behind.
class TemporaryCache : public Cache {
 public:
  explicit TemporaryCache(std::filesystem::path folder) : disk_(std::move(folder)) {}

  std::optional<std::string> find(std::string_view kind, const std::string& key) override;
  void keep(std::string_view kind, const std::string& key, std::string_view bytes) override;

 private:
  SpillFile disk_;
  std::mutex mutex_;
  std::map<std::string, SpillFile::Extent> extents_;
};

}  // namespace earmark::graph
