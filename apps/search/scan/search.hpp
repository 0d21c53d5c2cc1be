#pragma once

#include <algorithm>

#include "apps/search/scan/ledger.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::scan {

/// An update needs the pipeline's gate, and a match at this rate as well as at the one asked for.
inline constexpr double adaptation_rate = 0.01;

/// A voice, and what is needed to record its matches.
struct Candidate {
  const Recording* recording = nullptr;
  const Voice* voice = nullptr;
  std::int64_t file = 0;
  std::int64_t stretch = 0;
  std::int64_t number = 0;
  std::int64_t done_edition = 0;  ///< Speakers up to it are not looked for.
};

/// Compares voices with speakers, and records the best matches and the updates.
///
/// The outcome is that of taking the voices one by one, each against the models as the voices
/// before it left them. To use all cores, it scores them all against the models as they are, and
/// then scores again only where a model has changed.
class Search {
 public:
  /// `speakers` is how many share the false-alarm rate.
  Search(speakers::Database& database, const speakers::Comparer& comparer, speakers::Models& models,
         std::size_t speakers, double rate, graph::Observer& observer)
      : database_(database),
        comparer_(comparer),
        models_(models),
        speakers_(speakers),
        rate_(rate),
        observer_(observer) {}

  /// It needs the write transaction in which the models were loaded.
  void run(std::span<const Candidate> candidates);

  std::size_t updates() const { return updates_; }
  /// Of the comparisons made.
  double unfamiliar_share() const { return unfamiliar_ / std::max(comparisons_, 1.0); }

 private:
  using Outcome = std::optional<speakers::Comparison>;
  struct Probe {
    graph::Snapshot print;
    graph::Values speech;
    std::vector<Outcome> outcomes;  ///< For each model; none where it is not looked for.
  };

  void compare(const Candidate& candidate, Probe& probe, std::size_t model) const;
  void recall_earlier_scores(const Candidate& candidate, Probe& probe);
  /// Returns the model that it changed, if any.
  std::optional<std::size_t> record(const Candidate& candidate, Probe& probe);
  speakers::Turns turns_that_hold(const Voice& voice, const graph::Model& model) const;
  speakers::Match match_for(const Candidate& candidate, const speakers::Profile& profile,
                            const speakers::Comparison& comparison);
  bool may_learn(const speakers::Match& match, const speakers::Speaker& speaker);

  speakers::Database& database_;
  const speakers::Comparer& comparer_;
  speakers::Models& models_;
  std::size_t speakers_;
  double rate_;
  graph::Observer& observer_;
  std::size_t updates_ = 0;
  double comparisons_ = 0;
  double unfamiliar_ = 0;
};

}  // namespace earmark::scan
