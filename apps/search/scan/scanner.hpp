#pragma once

#include <mutex>

#include "apps/search/scan/opening.hpp"
#include "apps/search/scan/pass.hpp"
#include "apps/search/scan/prompts.hpp"

namespace earmark::scan {

struct ScanOptions {
  /// Whether to fit the system to the archive: unless the database has a cohort, anew, or not.
  enum class Fit { once, again, never };

  std::optional<double> false_alarm_rate;  ///< In place of the pipeline's.
  bool adapts = false;
  Fit fit = Fit::once;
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

  /// Whether it is one of the database's files. Opening and closing that would release its locks.
  bool owns(const std::string& path) const;

  /// Whether the next pass starts by gathering a cohort, for which it needs all of the archive.
  bool seeks_cohort() const { return seeks_cohort_; }
  /// What the next pass is to do, unless it gathers a cohort.
  Goal goal() const { return goal_for(speakers_to_seek(database_), system_key_, options_.adapts); }
  const speakers::Extractor& extractor() const { return extractor_; }
  const PromptFilter& prompts() const { return prompts_; }
  std::size_t updates() const { return updates_; }
  /// Whether much of it was, to the system as it was used.
  bool met_unfamiliar_audio() const { return met_unfamiliar_audio_; }

 private:
  void use(graph::System system, const std::string& cohort);
  bool use_stored_cohort();
  void fit_to(const Opening& opening);
  void settle(graph::System fitted, std::span<const graph::Snapshot> voiceprints,
              const std::string& cohort);
  void start_pass(Findings& findings);

  speakers::Database& database_;
  graph::System system_;
  ScanOptions options_;
  const graph::Resources& resources_;
  speakers::Extractor extractor_;
  PromptFilter prompts_{database_, !options_.keeps_prompts};
  std::optional<speakers::Scorer> scorer_;
  std::optional<speakers::Models> models_;
  std::string system_key_;
  std::optional<Pass> pass_;

  bool seeks_cohort_ = false;
  bool has_said_too_few_ = false;
  std::optional<Opening> opening_;

  /// The walk asks what is done while the pass is in a transaction, so it has its own connection.
  speakers::Database walk_database_;
  std::mutex walk_mutex_;
  std::optional<Ledger> walk_ledger_;

  std::size_t updates_ = 0;
  bool met_unfamiliar_audio_ = false;
};

}  // namespace earmark::scan
