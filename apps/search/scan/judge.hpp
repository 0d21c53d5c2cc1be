#pragma once

#include <set>

#include "apps/search/scan/batch.hpp"
#include "apps/search/scan/pass.hpp"

namespace earmark::scan {

struct JudgeOptions {
  bool adapts = false;
  bool uses_cohort = true;     ///< Where the system can be fitted to one.
  bool keeps_prompts = false;  ///< Whether the voices come with them. That makes it another search.
  BatchOptions batch;
};

/// Names voices, wherever their voiceprints come from. It takes them in batches: the cohort meets a
/// batch's people, the voices of earlier batches that lacked neighbours are judged again, and then
/// the batch is. The database records which batch was met last, so after a kill the rest of that
/// batch is judged as it would have been, and the next starts where it would have.
class Judge {
 public:
  /// Throws if there are no speakers, or the system cannot do as asked.
  Judge(speakers::Database& database, graph::System system, JudgeOptions options,
        const graph::Resources& resources);

  /// What a pass that began now would be to do.
  Goal goal() const;

  /// Starts a pass for the speakers who are enrolled now, and returns its goal.
  const Goal& begin(Findings& findings);

  /// The arrivals of a pass, in order. Their findings may come during any later call.
  void take(std::vector<Arrival> arrivals);

  /// Judges and reports all that is held. A pass that is not finished loses only that.
  void finish();

  const SearchTally& tally() const { return tally_; }

 private:
  std::string system_key() const;
  void load_cohort();
  void judge_again();
  void judge_batch();

  speakers::Database& database_;
  graph::System system_;
  JudgeOptions options_;
  const graph::Resources& resources_;

  std::optional<std::int64_t> voices_met_;  ///< When the scorer was made.
  std::optional<speakers::Scorer> scorer_;
  std::optional<speakers::Models> models_;
  std::optional<Pass> pass_;
  std::optional<Batch> batch_;
  std::set<std::string> windows_met_;
  SearchTally tally_;
};

}  // namespace earmark::scan
