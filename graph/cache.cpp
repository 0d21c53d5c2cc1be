#include "graph/cache.hpp"

#include <limits>

#include <unistd.h>

#include <cstring>
#include <fstream>

#include "graph/checksum.hpp"
#include "graph/error.hpp"
#include "graph/files.hpp"
#include "graph/hash.hpp"

namespace earmark::graph {
namespace {

constexpr const char* manifest_name = "earmark-work";
constexpr ChecksummedFormat work_folder_format{"work folder", 1};
constexpr ChecksummedFormat work_entry_format{"work", 1};

}  // namespace

WorkFolder::WorkFolder(std::filesystem::path folder, const std::string& build, Observer& observer)
    : folder_(std::move(folder)), observer_(observer) {
  std::error_code error;
  if (create_directories(folder_, error)) permissions(folder_, std::filesystem::perms::owner_all);
  if (error) fail("cannot make the work folder {}: {}", folder_.string(), error.message());
  const auto manifest = folder_ / manifest_name;
  if (!exists(manifest)) write_file(manifest, work_folder_format.wrap(build + "\n"));
  const std::string bytes = read_file(manifest, 4096);
  const std::string_view made_by = work_folder_format.unwrap(bytes, manifest.string());
  if (made_by != build + "\n") {
    fail(
        "the work folder {} was made by {}, and this is {}; results would differ, so use a new "
        "folder",
        folder_.string(), made_by.substr(0, made_by.size() - 1), build);
  }
}

std::filesystem::path WorkFolder::file_of(std::string_view kind, const std::string& key) const {
  return folder_ / kind / key.substr(0, 2) / key.substr(2);
}

std::optional<std::string> WorkFolder::find(std::string_view kind, const std::string& key) {
  const auto file = file_of(kind, key);
  if (!exists(file)) return std::nullopt;
  const std::string bytes = read_file(file, std::numeric_limits<std::size_t>::max());
  try {
    return std::string(work_entry_format.unwrap(bytes, file.string()));
  } catch (const std::runtime_error& error) {
    observer_.note(fmt::format("{}; doing that work again", error.what()));
    return std::nullopt;
  }
}

void WorkFolder::keep(std::string_view kind, const std::string& key, std::string_view bytes) {
  const auto file = file_of(kind, key);
  std::error_code reported_by_the_write;
  create_directories(file.parent_path(), reported_by_the_write);
  write_file(file, work_entry_format.wrap(bytes), OutputFile::Access::owner_only);
  const std::lock_guard lock(mutex_);
  ++added_[std::string(kind)];
}

std::size_t WorkFolder::added(const std::string& kind) {
  const std::lock_guard lock(mutex_);
  return added_[kind];
}

std::size_t empty_work_folder(const std::filesystem::path& folder) {
  if (!exists(folder / manifest_name))
    fail("{}: is not a work folder; check --work", folder.string());
  // Entries and shards' copies of a database are named by a hash. Anything else is the user's.
  const auto is_hashed = [](std::string name) {
    name = name.substr(0, name.find('.'));
    return name.size() >= hash_length - 2 &&
           name.find_first_not_of("0123456789abcdef") == name.npos;
  };
  std::vector<std::filesystem::path> entries;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (!is_regular_file(file.symlink_status()) || !is_hashed(file.path().filename())) continue;
    std::string start(15, '\0');
    std::ifstream(file.path()).read(start.data(), std::ssize(start));
    const std::string ending = file.path().extension();
    if (!start.starts_with("earmark work ") && !ending.starts_with(".db")) continue;
    if (!zero_file(entries.emplace_back(file.path()), SIZE_MAX, Sync::later)) {
      fail("cannot overwrite {}: {}", file.path().string(), std::strerror(errno));
    }
  }
  sync();
  for (const auto& entry : entries) remove(entry);
  return entries.size();
}

std::optional<std::string> TemporaryCache::find(std::string_view kind, const std::string& key) {
  std::unique_lock lock(mutex_);
  const auto found = extents_.find(std::string(kind) + key);
  if (found == extents_.end()) return std::nullopt;
  const SpillFile::Extent extent = found->second;
  lock.unlock();
  return disk_.read(extent);
}

void TemporaryCache::keep(std::string_view kind, const std::string& key, std::string_view bytes) {
  const SpillFile::Extent extent = disk_.write(bytes);
  const std::lock_guard lock(mutex_);
  extents_[std::string(kind) + key] = extent;
}

}  // namespace earmark::graph
