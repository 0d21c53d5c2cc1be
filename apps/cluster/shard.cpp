#include "apps/cluster/shard.hpp"

#include <charconv>
#include <limits>

#include "graph/bytes.hpp"
#include "graph/checksum.hpp"
#include "graph/error.hpp"
#include "graph/files.hpp"

namespace earmark::cluster {
namespace {

constexpr graph::ChecksummedFormat shard_format{"shard", 1};

/// How the first differs from the second; empty if they are of one job.
std::string mismatch_of(const ShardFile& one, const ShardFile& other) {
  if (one.build != other.build) return fmt::format("by {}, not {}", one.build, other.build);
  if (one.shard.count != other.shard.count) {
    return fmt::format("as one of {} shards, not of {}", one.shard.count, other.shard.count);
  }
  if (one.command != other.command || one.job != other.job) {
    return "with other inputs, other options or another system";
  }
  return {};
}

}  // namespace

std::string Shard::text() const { return fmt::format("{}/{}", number, count); }

Shard parse_shard(const std::string& text) {
  Shard shard{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.number).ptr;
  if (*slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end ||
      shard.number < 1 || shard.number > shard.count || shard.count > max_shards) {
    graph::fail("--shard is '{}'; expected I/N, such as 1/4, with I from 1 to N and N up to {}",
                text, max_shards);
  }
  return shard;
}

std::string ShardFile::to_bytes() const { return shard_format.wrap(graph::to_bytes(*this)); }

std::vector<ShardFile> read_shards(std::span<const std::string> paths) {
  std::map<std::uint32_t, std::pair<std::string, ShardFile>> by_number;
  for (const std::string& path : paths) {
    const std::string bytes = graph::read_file(path, std::numeric_limits<std::size_t>::max());
    auto file = graph::from_bytes<ShardFile>(shard_format.unwrap(bytes, path));
    if (!by_number.empty()) {
      const auto& [other_path, other] = by_number.begin()->second;
      const std::string mismatch = mismatch_of(file, other);
      if (!mismatch.empty()) {
        graph::fail("{} does not match {}: it was made {}; merge the shards of one command", path,
                    other_path, mismatch);
      }
    }
    const Shard shard = file.shard;
    const auto [entry, is_new] = by_number.try_emplace(shard.number, path, std::move(file));
    if (!is_new) {
      graph::fail("shard {} is repeated, in {} and {}; give each once", shard.text(),
                  entry->second.first, path);
    }
  }

  constexpr std::size_t most_named = 20;
  const std::uint32_t count = by_number.begin()->second.second.shard.count;
  std::vector<ShardFile> files;
  std::vector<std::string> missing;
  for (Shard shard{1, count}; shard.number <= count; ++shard.number) {
    if (const auto found = by_number.find(shard.number); found != by_number.end()) {
      files.push_back(std::move(found->second.second));
    } else if (missing.size() < most_named) {
      missing.push_back(shard.text());
    }
  }
  if (!missing.empty()) {
    graph::fail("missing {} of {} shards: {}; run what is missing, then merge them all",
                count - files.size(), count, graph::join(missing));
  }
  return files;
}

}  // namespace earmark::cluster
