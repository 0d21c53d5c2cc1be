#pragma once

#include <algorithm>

#include <set>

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

/// What the searches of a scan have come to.
struct SearchTally {
  std::size_t updates = 0;
  std::size_t comparisons = 0;
  std::size_t unfamiliar = 0;  ///< Of the comparisons.
  std::set<std::string>
      many_people;  ///< The speakers whose models seem to be more than one person.
};

/// A few voices against all speakers. It records each voice's best matches and its update.
class Search {
 public:
  /// `speakers` is how many share the false-alarm rate.
  Search(speakers::Database& database, const speakers::Scorer& scorer, speakers::Models& models,
         std::size_t speakers, SearchTally& tally, graph::Observer& observer)
      : database_(database),
        scorer_(scorer),
        models_(models),
        speakers_(speakers),
        tally_(tally),
        observer_(observer) {}

  /// Scores the candidates against the models as they are. It needs no transaction.
  void score_ahead(std::span<const Candidate> candidates);
  /// Candidates are settled in order, in the write transaction in which the models were loaded.
  /// `voices` is how many the database has searched. Returns whether the voice may be a match but
  /// has no neighbours to tell.
  bool settle(std::size_t candidate, std::size_t voices);

 private:
  /// For each model; none where it is not looked for.
  using Results = std::vector<std::optional<speakers::TrialResult>>;

  bool is_wanted(std::size_t candidate, std::size_t model) const;
  Results results_of(std::size_t candidate);
  void recall_earlier_scores(const Voice& voice, Results& results);
  speakers::Turns turns_that_hold(const Voice& voice, const graph::Model& model) const;
  speakers::Match match_for(const Candidate& candidate, const speakers::Profile& profile,
                            const speakers::TrialResult& trial);
  bool may_learn(const speakers::Match& match, const speakers::Speaker& speaker,
                 std::size_t voices);

  speakers::Database& database_;
  const speakers::Scorer& scorer_;
  speakers::Models& models_;
  std::size_t speakers_;
  SearchTally& tally_;
  graph::Observer& observer_;
  std::span<const Candidate> candidates_;
  std::vector<graph::Values> speech_;
  std::optional<graph::JoinedTrials> trials_;
};

}  // namespace earmark::scan
