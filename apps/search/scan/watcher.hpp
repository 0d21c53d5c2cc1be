#pragma once

#include <chrono>
#include <unordered_map>

#include "nodes/audio/walker.hpp"

namespace earmark::scan {

/// Tells which files below some paths have stopped changing. It polls, since a recorder's folder is
/// often on another machine, from which no notice of changes comes.
class Watcher {
 public:
  using Clock = std::chrono::steady_clock;

  /// Throws for a path that is missing or a pipe. An `ignored` file is never due.
  Watcher(std::vector<std::string> paths, std::chrono::duration<double> settle,
          std::function<bool(const std::string&)> ignored);

  /// Looks at every file. Returns whether any has settled since it was last taken.
  bool poll(Clock::time_point now);

  std::size_t file_count() const { return files_.size(); }

  /// Has files that were taken be due again.
  void forget_taken();

  /// Has the file that holds a failed recording be due again, since the cause may pass. The wait
  /// doubles with each failure.
  void retry(const std::string& path, Clock::time_point now);

  /// A Walker::Admit: true for folders, and once for each file that is due.
  bool take(const std::string& path);

 private:
  struct Sighting {
    audio::Stamp stamp;
    Clock::time_point since;
    bool is_settled = false;
    bool is_taken = false;
    std::optional<Clock::time_point> retry_at;
    std::chrono::seconds retry_wait{1};
  };

  std::vector<std::string> paths_;
  std::chrono::duration<double> settle_;
  std::function<bool(const std::string&)> ignored_;
  std::unordered_map<std::string, Sighting> files_;
};

}  // namespace earmark::scan
