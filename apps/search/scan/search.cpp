#include "apps/search/scan/search.hpp"

#include <algorithm>

#include "graph/flow.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::scan {
namespace {

/// The runners-up take over when a match is rejected or its speaker removed.
constexpr std::size_t matches_kept_per_voice = 3;

/// A run of a matched voice is left out when alone it is more like a stranger than this. The less
/// speech it has, the less is asked of it.
double highest_chance_for_run(double seconds) { return std::clamp(0.4 / seconds, 0.01, 0.2); }

void in_parallel(std::size_t count, const auto& body) {
  const std::size_t block = count / (8 * graph::thread_count()) + 1;
  numeric::for_each_block(count, block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) body(i);
  });
}

}  // namespace

void Search::run(std::span<const Candidate> candidates) {
  const std::size_t models = models_.profiles().size();
  std::vector<Probe> probes(candidates.size());
  in_parallel(probes.size(), [&](std::size_t i) {
    probes[i].print = borrowed(candidates[i].voice->print);
    probes[i].outcomes.resize(models);
    const std::string failure =
        graph::failure_of([&] { probes[i].speech = comparer_.values_of(probes[i].print); });
    if (!failure.empty()) observer_.failure(candidates[i].recording->path, failure);
  });
  // A model meets all the voices in a row, while it is in the processor's cache.
  in_parallel(models * probes.size(), [&](std::size_t trial) {
    const std::size_t i = trial % probes.size();
    compare(candidates[i], probes[i], trial / probes.size());
  });

  std::vector<std::size_t> changed;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    in_parallel(changed.size(),
                [&](std::size_t j) { compare(candidates[i], probes[i], changed[j]); });
    const auto model = record(candidates[i], probes[i]);
    if (model && std::ranges::count(changed, *model) == 0) changed.push_back(*model);
  }
}

void Search::compare(const Candidate& candidate, Probe& probe, std::size_t model) const {
  const speakers::Profile& profile = models_.profiles()[model];
  if (profile.speaker.edition <= candidate.done_edition || probe.speech.empty()) return;
  probe.outcomes[model].reset();
  const std::string failure = graph::failure_of(
      [&] { probe.outcomes[model] = comparer_.compare(profile.model, probe.speech); });
  if (!failure.empty()) {
    observer_.failure(profile.speaker.name + " against " + candidate.recording->path, failure);
  }
}

/// Speech that a model has learnt would match itself, so it keeps the score it had before that.
void Search::recall_earlier_scores(const Candidate& candidate, Probe& probe) {
  speakers::Rows rows = database_.query(
      "SELECT speaker, score, chance FROM journal WHERE sound = ? AND score IS NOT NULL AND "
      "weight > 0 AND NOT undone",
      candidate.voice->sound);
  const auto profiles = models_.profiles();
  speakers::Comparison earlier;
  for (std::int64_t speaker = 0; rows.next(speaker, earlier.score, earlier.chance);) {
    for (std::size_t model = 0; model < profiles.size(); ++model) {
      if (profiles[model].speaker.id == speaker && probe.outcomes[model]) {
        probe.outcomes[model] = earlier;
      }
    }
  }
}

speakers::Turns Search::turns_that_hold(const Voice& voice, const graph::Model& model) const {
  std::vector<double> chances(voice.runs.size());
  in_parallel(chances.size(), [&](std::size_t i) {
    const std::string& print = voice.runs[i].print;
    if (print.empty()) return;
    chances[i] = 1;
    graph::failure_of([&] {
      chances[i] = comparer_.compare(model, comparer_.values_of(borrowed(print))).chance;
    });
  });
  const double best = std::ranges::min(chances);
  speakers::Turns turns;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    const speakers::Turns& own = voice.runs[i].turns;
    if (chances[i] <= std::max(best, highest_chance_for_run(speakers::seconds_of(own)))) {
      turns.insert(turns.end(), own.begin(), own.end());
    }
  }
  return turns;
}

speakers::Match Search::match_for(const Candidate& candidate, const speakers::Profile& profile,
                                  const speakers::Comparison& comparison) {
  const Recording& recording = *candidate.recording;
  const Voice& voice = *candidate.voice;
  const speakers::Origin origin{recording.path,
                                recording.location,
                                recording.content,
                                voice.side,
                                turns_that_hold(voice, profile.model),
                                voice.sound};
  return {candidate.file,
          candidate.stretch,
          candidate.number,
          profile.speaker.id,
          origin,
          comparison.score,
          comparison.chance,
          voice.looks,
          review_of(database_, profile.speaker, origin)};
}

std::optional<std::size_t> Search::record(const Candidate& candidate, Probe& probe) {
  recall_earlier_scores(candidate, probe);
  std::vector<std::size_t> ranked;
  for (std::size_t model = 0; model < probe.outcomes.size(); ++model) {
    const Outcome& outcome = probe.outcomes[model];
    if (!outcome) continue;
    ++comparisons_;
    if (!outcome->is_familiar) ++unfamiliar_;
    if (outcome->chance * candidate.voice->looks * static_cast<double>(speakers_) <= 1) {
      ranked.push_back(model);
    }
  }
  std::ranges::stable_sort(ranked, {}, [&](std::size_t model) {
    return std::pair(probe.outcomes[model]->chance, -probe.outcomes[model]->score);
  });
  ranked.resize(std::min(ranked.size(), matches_kept_per_voice));

  std::vector<speakers::Match> matches;
  for (const std::size_t model : ranked) {
    speakers::Match stored = matches.emplace_back(
        match_for(candidate, models_.profiles()[model], *probe.outcomes[model]));
    std::string& location = stored.origin.location;
    if (location.empty()) location = stored.origin.path;
    if (stored.decision(speakers_, rate_) == scoring::Verdict::no_match) location.clear();
    add_match(database_, stored);
  }

  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const std::size_t model = ranked[rank];
    const speakers::Match& match = matches[rank];
    const double weight = probe.outcomes[model]->weight;
    speakers::Profile& profile = models_.profiles()[model];
    // The print is of the whole voice, so all of that must be theirs.
    if (!(weight > 0) || match.origin.turns != candidate.voice->turns() ||
        !may_learn(match, profile.speaker)) {
      continue;
    }
    models_.learn(profile,
                  {speakers::Entry::Kind::update, match.origin, candidate.voice->speech_s,
                   match.score, match.chance, weight, match.file},
                  probe.print, probe.speech);
    ++updates_;
    return model;
  }
  return {};
}

bool Search::may_learn(const speakers::Match& match, const speakers::Speaker& speaker) {
  if (match.false_alarm_rate(speakers_) > std::min(rate_, adaptation_rate)) return false;
  const auto names_the_voice = [&](const speakers::Match& best) {
    return best.voice == match.voice && best.speaker == speaker.id;
  };
  return std::ranges::any_of(best_matches(database_, match.file, match.stretch, match.stretch + 1),
                             names_the_voice) &&
         entries_sharing(database_, speaker, match.origin, speakers::Sameness::content_or_location)
             .empty();
}

}  // namespace earmark::scan
