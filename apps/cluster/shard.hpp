#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace earmark::cluster {

inline constexpr std::uint32_t max_shards = 100'000;

/// One of `count` shares of a job, numbered from 1.
struct Shard {
  std::uint32_t number = 1;
  std::uint32_t count = 1;

  /// Items are dealt out in turn.
  bool owns(std::uint64_t item) const { return item % count == number - 1; }
  std::string text() const;
  void fields(auto& visit) { visit(number, count); }
};

/// Such as "2/16".
Shard parse_shard(const std::string& text);

/// What a shard leaves for the merge.
struct ShardFile {
  std::string command;  ///< "score" or "scan".
  std::string build;
  std::string job;  ///< A hash of all that the shards of one job must agree on.
  Shard shard;
  std::string contents;

  void fields(auto& visit) { visit(command, build, job, shard, contents); }
  std::string to_bytes() const;
};

/// Every shard of one job, in order. Throws for any that is missing, repeated or from another job.
std::vector<ShardFile> read_shards(std::span<const std::string> paths);

}  // namespace earmark::cluster
