#pragma once

#include "apps/search/scan/findings.hpp"
#include "apps/search/scan/search.hpp"

namespace earmark::scan {

/// Throws when there are none.
std::vector<speakers::Speaker> speakers_to_seek(speakers::Database& database);

Goal goal_for(std::span<const speakers::Speaker> sought, const std::string& system_key,
              bool adapts);

/// One pass through an archive, for the speakers enrolled when it starts. A window's matches,
/// updates and progress are committed together, and only then reported, so a kill loses no update
/// and repeats none.
class Pass {
 public:
  /// Windows that lack neighbours are judged again until the cohort has met `voices_to_wait` more.
  Pass(speakers::Database& database, const graph::SearchOptions& rates,
       const std::string& system_key, bool adapts, std::size_t voices_to_wait, Findings& findings);

  const Goal& goal() const { return ledger_.goal(); }
  std::size_t speakers() const { return sought_.size(); }
  bool is_done(const Recording& recording, std::int64_t window) {
    return ledger_.done_edition(recording, window) >= goal().edition;
  }

  /// What to judge with from now on. It comes before anything is judged.
  void use(const speakers::Scorer& scorer, speakers::Models& models, SearchTally& tally,
           graph::Observer& observer);

  /// Arrivals in the walk's order. Their voiceprints are freed as it goes. From the first recording
  /// that has a waiting window on, their findings are withheld.
  void take(std::span<Arrival> arrivals);

  /// Judges the waiting windows that have not been tried with today's cohort.
  void judge_again();

  void report_withheld();

 private:
  enum class Round { first, again };

  /// An arrival, without its voices.
  struct Judged {
    Finding finding;
    std::optional<std::int64_t> file;
    std::optional<std::int64_t> window;
  };

  std::size_t take_some(std::span<const Arrival> arrivals, Round round);
  void load_models();
  std::vector<Candidate> candidates_in(std::span<const Arrival>& arrivals, Round round);
  Finding finding_for(const Judged& judged);

  speakers::Database& database_;
  speakers::Models* models_ = nullptr;
  Findings& findings_;
  graph::SearchOptions rates_;
  std::vector<speakers::Speaker> sought_;
  Ledger ledger_;
  std::size_t voices_to_wait_;
  std::optional<Search> search_;
  std::vector<Judged> withheld_;
  std::int64_t reported_windows_ = 0;  ///< Of the recording at hand.
  std::vector<bool> is_reported_;      ///< By file, for one that is given twice.
};

}  // namespace earmark::scan
