#pragma once

#include <algorithm>

#include "apps/search/scan/ledger.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::scan {

/// A voice, and what is needed to record its matches.
struct Candidate {
  const Recording* recording = nullptr;
  const Voice* voice = nullptr;
  std::int64_t file = 0;
  std::int64_t window = 0;
  std::int64_t number = 0;
  std::int64_t done_edition = 0;  ///< Speakers up to it are not looked for.
};

/// A few voices against all speakers. It records each voice's best matches and its update.
class Search {
 public:
  /// `speakers` is how many share the false-alarm rate.
  Search(speakers::Database& database, const speakers::Scorer& scorer, speakers::Models& models,
         std::size_t speakers, graph::Observer& observer)
      : database_(database),
        scorer_(scorer),
        models_(models),
        speakers_(speakers),
        observer_(observer) {}

  /// Scores the candidates against the models as they are. It needs no transaction.
  void score_ahead(std::span<const Candidate> candidates);
  /// Candidates are settled in order, in the write transaction in which the models were loaded.
  void settle(std::size_t candidate);

  std::size_t updates() const { return updates_; }
  /// Of the comparisons made.
  double unfamiliar_share() const { return unfamiliar_ / std::max(comparisons_, 1.0); }

 private:
  /// For each model; none where it is not looked for.
  using Results = std::vector<std::optional<speakers::TrialResult>>;

  bool is_wanted(std::size_t candidate, std::size_t model) const;
  Results results_of(std::size_t candidate);
  void recall_earlier_scores(const Voice& voice, Results& results);
  speakers::Turns turns_that_hold(const Voice& voice, const graph::Model& model) const;
  speakers::Match match_for(const Candidate& candidate, const speakers::Profile& profile,
                            const speakers::TrialResult& trial);
  bool may_learn(const speakers::Match& match, const speakers::Speaker& speaker);

  speakers::Database& database_;
  const speakers::Scorer& scorer_;
  speakers::Models& models_;
  std::size_t speakers_;
  graph::Observer& observer_;
  std::span<const Candidate> candidates_;
  std::vector<graph::Values> speech_;
  std::optional<graph::JoinedTrials> trials_;
  std::size_t updates_ = 0;
  double comparisons_ = 0;
  double unfamiliar_ = 0;
};

}  // namespace earmark::scan
