#pragma once

#include <mutex>

#include "apps/search/scan/judge.hpp"
#include "apps/search/scan/prompts.hpp"

namespace earmark::scan {

struct ScanOptions {
  /// What becomes of the cohort of people met: it grows, it starts afresh, or it is not used.
  enum class Fit { extend, again, never };

  std::optional<double> false_alarm_rate;  ///< In place of the pipeline's.
  bool adapts = false;
  Fit fit = Fit::extend;
  std::function<bool()> should_stop = [] { return false; };
  bool keeps_prompts = false;  ///< Searches recorded prompts like any speech.
};

/// Looks for a database's speakers in archives, and does only what earlier scans have left.
class Scanner {
 public:
  /// Throws before any audio is read if there are no speakers, or the system cannot do as asked.
  Scanner(speakers::Database& database, graph::System system, ScanOptions options,
          const graph::Resources& resources);

  /// One pass. It leaves alone the paths that `admit` turns down, and the database's own files.
  void run(const std::vector<std::string>& paths, Findings& findings,
           const audio::Walker::Admit& admit = {});

  /// With Fit::again, drops the cohort so that these paths are searched anew, unless an earlier
  /// scan of them did and was cut short. run() calls it.
  void start_afresh(const std::vector<std::string>& paths);

  /// Whether it is one of the database's files. Opening and closing that would release its locks.
  bool owns(const std::string& path) const;

  /// What the next pass is to do.
  Goal goal() const { return judge_.goal(); }

  const speakers::Extractor& extractor() const { return extractor_; }
  const PromptFilter& prompts() const { return prompts_; }
  const SearchTally& tally() const { return judge_.tally(); }

  /// What the user should know about how far the names can be trusted.
  std::vector<std::string> remarks() const;

 private:
  speakers::Database& database_;
  ScanOptions options_;
  const graph::Resources& resources_;
  speakers::Extractor extractor_;
  PromptFilter prompts_{database_, !options_.keeps_prompts};
  Judge judge_;

  /// The walk asks what is done while the judge is in a transaction, so it has its own connection.
  speakers::Database walk_database_;
};

}  // namespace earmark::scan
