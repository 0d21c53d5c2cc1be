#pragma once

#include "apps/search/scan/findings.hpp"
#include "apps/search/scan/search.hpp"

namespace earmark::scan {

/// Throws when there are none.
std::vector<speakers::Speaker> speakers_to_seek(speakers::Database& database);

Goal goal_for(std::span<const speakers::Speaker> sought, const std::string& system_key,
              bool adapts);

/// One pass through an archive, for the speakers enrolled when it starts. A stretch's matches,
/// updates and progress are committed together, and only then reported, so a kill loses no update
/// and repeats none.
class Pass {
 public:
  /// `system_key` differs whenever the comparer's scores do.
  Pass(speakers::Database& database, const speakers::Comparer& comparer, speakers::Models& models,
       const std::string& system_key, double rate, Findings& findings, graph::Observer& observer);

  const Goal& goal() const { return ledger_.goal(); }
  const Search& search() const { return search_; }

  /// Pieces in the walk's order. Their prints are freed as it goes.
  void take(std::span<Piece> pieces);

 private:
  std::size_t take_some(std::span<Piece> pieces);
  void load_models();
  void add_candidates(const Piece& piece, std::int64_t file);
  void search_candidates();
  Finding finding_for(const Piece& piece, std::optional<std::int64_t> file);

  speakers::Database& database_;
  speakers::Models& models_;
  Findings& findings_;
  double rate_;
  std::vector<speakers::Speaker> sought_;
  Ledger ledger_;
  Search search_;
  std::vector<Candidate> candidates_;
  std::int64_t reported_stretches_ = 0;  ///< Of the recording at hand.
  std::vector<bool> is_reported_;        ///< By file, for one that is given twice.
};

}  // namespace earmark::scan
