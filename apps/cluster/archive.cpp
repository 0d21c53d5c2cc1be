#include "apps/cluster/archive.hpp"

#include "graph/files.hpp"
#include "graph/hash.hpp"

namespace earmark::cluster {

DatabaseCopy::DatabaseCopy(const std::filesystem::path& original, std::filesystem::path copy)
    : path_(std::move(copy)) {
  speakers::Database database(original);
  // A killed task leaves its copy behind.
  std::filesystem::remove(path_.string() + "-journal");
  graph::write_file(path_, "", graph::OutputFile::Access::owner_only);
  database.run("VACUUM INTO ?", absolute(path_).string());
}

DatabaseCopy::~DatabaseCopy() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

std::size_t extract_share(const scan::Scanner& scanner, speakers::Database& snapshot,
                          const std::vector<std::string>& paths, Shard shard,
                          const audio::Walker::Admit& admit, const graph::Resources& resources) {
  scan::Ledger ledger(snapshot, scanner.goal());
  std::mutex ledger_mutex;
  std::size_t windows = 0;
  const scan::ExtractionHooks hooks{
      .admit = admit,
      .first_needed = [&](const scan::Recording& recording) -> std::optional<std::int64_t> {
        // A file's tracks are found only by the shard that opens it.
        const std::string file = audio::file_path_of(
            {.path = recording.path, .track = audio::track_named_by(recording.path)});
        const std::string digits = graph::hash_bytes(file).substr(0, 16);
        if (!shard.owns(std::stoull(digits, nullptr, 16))) return std::nullopt;
        const std::lock_guard lock(ledger_mutex);
        return ledger.first_needed(recording);
      },
      .take =
          [&](const std::vector<scan::Arrival>& arrivals) {
            for (const scan::Arrival& arrival : arrivals) windows += arrival.window ? 1 : 0;
          },
      .should_stop = [] { return false; }};
  scan::extract_voices(paths, scanner.extractor(), resources, hooks);
  return windows;
}

}  // namespace earmark::cluster
