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
  /// `system_key` differs whenever the scorer's scores do.
  Pass(speakers::Database& database, const speakers::Scorer& scorer, speakers::Models& models,
       const std::string& system_key, Findings& findings, graph::Observer& observer);

  const Goal& goal() const { return ledger_.goal(); }
  const Search& search() const { return search_; }

  /// Pieces in the walk's order. Their voiceprints are freed as it goes.
  void take(std::span<Arrival> arrivals);

 private:
  std::size_t take_some(std::span<const Arrival> arrivals);
  void load_models();
  std::vector<Candidate> candidates_in(std::span<const Arrival>& arrivals);
  Finding finding_for(const Arrival& arrival, std::optional<std::int64_t> file);

  speakers::Database& database_;
  speakers::Models& models_;
  Findings& findings_;
  graph::SearchOptions rates_;
  std::vector<speakers::Speaker> sought_;
  Ledger ledger_;
  Search search_;
  std::int64_t reported_windows_ = 0;  ///< Of the recording at hand.
  std::vector<bool> is_reported_;      ///< By file, for one that is given twice.
};

}  // namespace earmark::scan
