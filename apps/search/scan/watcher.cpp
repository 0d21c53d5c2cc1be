#include "apps/search/scan/watcher.hpp"

#include <filesystem>

#include "graph/error.hpp"

namespace earmark::scan {
namespace {

/// Nothing for a folder. What cannot be seen has an empty stamp, so its failure is reported once.
std::optional<audio::Stamp> stamp_unless_folder(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return audio::Stamp{};
  if (S_ISDIR(status.st_mode)) return {};
  // Unlike the time of the last write, this also changes when a file is made readable.
  status.st_mtim = status.st_ctim;
  return audio::stamp_of(status);
}

}  // namespace

Watcher::Watcher(std::vector<std::string> paths, std::chrono::duration<double> settle,
                 std::function<bool(const std::string&)> ignored)
    : paths_(std::move(paths)), settle_(settle), ignored_(std::move(ignored)) {
  for (const std::string& argument : paths_) {
    const std::filesystem::path path = audio::source_of(argument).path;
    if (!is_directory(path) && !is_regular_file(path)) {
      graph::fail("{}: --follow needs a folder or file that exists", path.string());
    }
  }
}

bool Watcher::poll(Clock::time_point now) {
  std::unordered_map<std::string, Sighting> seen;
  bool any_due = false;
  audio::Walker walker(paths_, [&](const std::string& path) {
    const auto stamp = stamp_unless_folder(path);
    if (!stamp) return true;
    const auto before = files_.find(path);
    const bool is_unchanged = before != files_.end() && before->second.stamp == *stamp;
    if (!is_unchanged && ignored_(path)) return false;
    Sighting& file = seen[path] = is_unchanged ? before->second : Sighting{*stamp, now};
    file.is_settled = now - file.since >= settle_;
    if (file.retry_at && now >= *file.retry_at) {
      file.retry_at.reset();
      file.is_taken = false;
    }
    any_due |= file.is_settled && !file.is_taken;
    return false;
  });
  while (walker.next()) continue;
  files_ = std::move(seen);
  return any_due;
}

void Watcher::forget_taken() {
  for (auto& [path, file] : files_) file.is_taken = false;
}

void Watcher::retry(const std::string& path, Clock::time_point now) {
  constexpr std::chrono::seconds longest_wait{3600};
  const auto found = files_.find(audio::outermost_file(path));
  if (found == files_.end() || found->second.retry_at) return;
  Sighting& file = found->second;
  file.retry_at = now + file.retry_wait;
  file.retry_wait = std::min(2 * file.retry_wait, longest_wait);
}

bool Watcher::take(const std::string& path) {
  const auto stamp = stamp_unless_folder(path);
  if (!stamp) return true;
  const auto file = files_.find(path);
  return file != files_.end() && file->second.is_settled && file->second.stamp == *stamp &&
         !std::exchange(file->second.is_taken, true);
}

}  // namespace earmark::scan
