#pragma once

#include "apps/search/scan/extraction.hpp"
#include "apps/search/speakers/database.hpp"

namespace earmark::scan {

/// What one scan is to have done with every window.
struct Goal {
  std::string system;        ///< Differs when scores or voices would.
  std::int64_t edition = 0;  ///< The latest of the speakers to look for.
  bool adapts = false;
};

/// The sum of a file's windows.
struct Coverage {
  double seconds = 0;
  int sides = 0;
  double allowance = 0;
  std::size_t voices = 0;
  std::vector<std::string> remarks;
};

/// Whether the file, or the archive that held it, no longer exists.
bool is_gone(const std::string& location);

/// Tells a window from every other, and from itself with other content.
std::string window_key(const Recording& recording, std::int64_t window);

/// How far scans have got. Each window records the database's edition when it was last searched,
/// which tells for every speaker whether they have been looked for in it.
class Ledger {
 public:
  Ledger(speakers::Database& database, Goal goal) : database_(database), goal_(std::move(goal)) {}

  const Goal& goal() const { return goal_; }

  /// Nothing when the goal is met for the whole recording. Before its content is known, its stamp
  /// must be the one on record.
  std::optional<std::int64_t> first_needed(const Recording& recording);

  /// The edition up to which speakers need not be looked for in a window.
  std::int64_t done_edition(const Recording& recording, std::int64_t window);

  /// Whether the window, with this content, was searched with the goal's system.
  bool has_searched(const Recording& recording, std::int64_t window);

  /// The recording's id, if it was opened or is unread. Results from other content are dropped.
  /// This and the next need a write transaction.
  std::optional<std::int64_t> file_of(const Recording& recording);

  /// Marks a window as meeting the goal, and drops its matches that are to be made again.
  /// Returns its done_edition() from before.
  std::int64_t renew(std::int64_t file, const WindowVoices& window);

  /// Makes it as if nobody had been looked for in the window.
  void reopen(std::int64_t file, std::int64_t window);

  /// The voices in all the windows that have been searched.
  std::size_t voices();

  Coverage coverage(std::int64_t file);

 private:
  speakers::Database& database_;
  Goal goal_;
  std::optional<std::size_t> voices_;  ///< Counted once, and then kept up to date.
};

}  // namespace earmark::scan
