#pragma once

#include <unordered_map>
#include <unordered_set>

#include "apps/search/scan/hits.hpp"
#include "apps/search/scan/ledger.hpp"
#include "apps/search/speakers/matches.hpp"

namespace earmark::scan {

/// What has been committed for one arrival.
struct Finding {
  std::shared_ptr<const Recording> recording;
  std::vector<speakers::Match> matches;  ///< Each voice's best, since the arrival before.
  std::optional<double> until_s;         ///< None for the recording's last arrival.
  std::string failure;
  Coverage coverage;
  std::int64_t file = 0;   ///< Its id in the database, if it has one.
  bool was_known = false;  ///< Earlier scans had done all of it.
  bool is_repeat = false;  ///< This scan has.
};

/// Counts of files, and of the voices in them.
struct Tally {
  std::size_t searched = 0;
  std::size_t known = 0;  ///< Of those searched, as is the next.
  std::size_t silent = 0;
  std::size_t skipped = 0;
  std::size_t failed = 0;
  std::size_t matched = 0;
  std::size_t matches = 0;
  std::size_t unsure = 0;
  double seconds = 0;
  double expected_false = 0;

  Tally& operator+=(const Tally& other);
  /// A few sentences.
  std::vector<std::string> summary() const;
};

struct FileResult {
  std::string path;
  std::string location;
  int sides = 1;
  std::vector<Hit> hits;  ///< Unsure ones too.
  std::string failure;
  Tally tally;
  std::int64_t file = 0;
};

/// Turns findings into lines of output as they come, and keeps count.
class Findings {
 public:
  /// With `latest`, a file may come again: that replaces its result, and writes only new lines.
  enum class Keep { nothing, hits_and_failures, latest };

  /// Writes the header.
  Findings(HitFormat format, Keep keep, std::function<void(std::string_view)> write,
           graph::Observer& observer);

  void add(std::span<const Finding> found, std::size_t speakers, const graph::SearchOptions& rates);

  /// Brings the results kept into line with the database, after reviews, removals and moves. A file
  /// that is gone is dropped, unless it still has hits there.
  void refresh(speakers::Database& database);

  const std::vector<FileResult>& results() const { return results_; }
  Tally tally() const;
  /// The output for the results kept.
  std::string text() const;

 private:
  void finish(const Finding& finding, double rate);
  bool is_new(const std::string& text);

  HitFormat format_;
  Keep keep_;
  std::function<void(std::string_view)> write_;
  graph::Observer& observer_;
  HitJoiner joiner_;
  FileResult current_;
  std::vector<FileResult> results_;
  Tally not_kept_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::unordered_set<std::string> written_;
};

}  // namespace earmark::scan
