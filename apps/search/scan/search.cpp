#include "apps/search/scan/search.hpp"

#include <algorithm>

namespace earmark::scan {
namespace {

/// The runners-up take over when a match is rejected or its speaker removed.
constexpr std::size_t matches_kept_per_voice = 3;

/// Whatever its rate, a model meets more strangers the longer the archive. So an update must be so
/// unlikely that of all the voices searched, strangers would make up at most this share of the
/// model's updates: a false discovery rate, held as the voices come.
constexpr double stranger_share_of_updates = 0.02;
constexpr std::size_t least_voices_counted = 20;

/// A shorter clip teaches a model little, and may be mostly noise, which would draw in other noise.
constexpr double least_update_speech_s = 3;

/// A passage of a matched voice is left out when alone it is more like a stranger than this. The
/// less speech it has, the less is asked of it.
double highest_chance_for_passage(double seconds) { return std::clamp(0.4 / seconds, 0.01, 0.2); }

}  // namespace

bool Search::is_wanted(std::size_t candidate, std::size_t model) const {
  return models_.profiles()[model].speaker.edition > candidates_[candidate].done_edition;
}

void Search::score_ahead(std::span<const Candidate> candidates) {
  candidates_ = candidates;
  speech_.assign(candidates.size(), {});
  graph::for_each_block(candidates.size(), 1, [&](std::size_t i, std::size_t) {
    const graph::Failure failure = graph::failure_of(
        [&] { speech_[i] = scorer_.values_of(borrowed(candidates[i].voice->voiceprint)); });
    if (failure) observer_.failure(candidates[i].recording->path, failure.message);
  });
  trials_.emplace(scorer_.executor(), speech_);
  trials_->score_ahead(models_.models(), std::bind_front(&Search::is_wanted, this));
}

Search::Results Search::results_of(std::size_t candidate) {
  const auto trials =
      trials_->results_of(candidate, models_.models(), std::bind_front(&Search::is_wanted, this));
  Results results(trials.size());
  for (std::size_t model = 0; model < trials.size(); ++model) {
    if (trials[model].outcome) results[model] = scorer_.result_of(*trials[model].outcome);
    if (!trials[model].failure) continue;
    observer_.failure(
        models_.models()[model]->name + " against " + candidates_[candidate].recording->path,
        trials[model].failure.message);
  }
  recall_earlier_scores(*candidates_[candidate].voice, results);
  return results;
}

/// Speech that a model has learnt would match itself, so it keeps the score it had before that.
void Search::recall_earlier_scores(const Voice& voice, Results& results) {
  speakers::Rows rows = database_.query(
      "SELECT speaker, score, chance FROM journal WHERE sound = ? AND score IS NOT NULL AND "
      "weight > 0 AND NOT undone",
      voice.audio_hash);
  const auto profiles = models_.profiles();
  speakers::TrialResult earlier;
  for (std::int64_t speaker = 0; rows.next(speaker, earlier.score, earlier.chance);) {
    for (std::size_t model = 0; model < profiles.size(); ++model) {
      if (profiles[model].speaker.id == speaker && results[model]) {
        results[model] = earlier;
      }
    }
  }
}

speakers::Turns Search::turns_that_hold(const Voice& voice, const graph::Model& model) const {
  std::vector<double> chances(voice.passages.size());
  graph::for_each_block(chances.size(), 1, [&](std::size_t i, std::size_t) {
    const std::string& voiceprint = voice.passages[i].voiceprint;
    if (voiceprint.empty()) return;
    chances[i] = 1;
    graph::failure_of([&] {
      chances[i] = scorer_.compare(model, scorer_.values_of(borrowed(voiceprint))).chance;
    });
  });
  const double best = std::ranges::min(chances);
  speakers::Turns turns;
  for (std::size_t i = 0; i < chances.size(); ++i) {
    const speakers::Turns& own = voice.passages[i].turns;
    if (chances[i] <= std::max(best, highest_chance_for_passage(seconds_of(own)))) {
      turns.insert(turns.end(), own.begin(), own.end());
    }
  }
  return turns;
}

speakers::Match Search::match_for(const Candidate& candidate, const speakers::Profile& profile,
                                  const speakers::TrialResult& trial) {
  const Recording& recording = *candidate.recording;
  const Voice& voice = *candidate.voice;
  const speakers::Origin origin{recording.path,
                                recording.location,
                                recording.content,
                                voice.side,
                                turns_that_hold(voice, profile.model),
                                voice.audio_hash,
                                voice.fingerprint};
  return {candidate.file,
          candidate.window,
          candidate.number,
          profile.speaker.id,
          origin,
          trial.score,
          trial.chance,
          voice.comparisons,
          review_of(database_, profile.speaker, origin)};
}

bool Search::settle(std::size_t position, std::size_t voices) {
  const Candidate& candidate = candidates_[position];
  const graph::SearchOptions& rates = scorer_.system().pipeline.search;
  const Results results = results_of(position);
  std::vector<std::size_t> ranked;
  bool lacks_neighbours = false;
  for (std::size_t model = 0; model < results.size(); ++model) {
    const auto& outcome = results[model];
    if (!outcome) continue;
    ++tally_.comparisons;
    if (!outcome->is_familiar) ++tally_.unfamiliar;
    lacks_neighbours |= !outcome->is_familiar && outcome->score > 0;
    if (outcome->chance * candidate.voice->comparisons * static_cast<double>(speakers_) <= 1) {
      ranked.push_back(model);
    }
  }
  std::ranges::stable_sort(ranked, {}, [&](std::size_t model) {
    return std::pair(results[model]->chance, -results[model]->score);
  });
  ranked.resize(std::min(ranked.size(), matches_kept_per_voice));

  std::vector<speakers::Match> matches;
  for (const std::size_t model : ranked) {
    speakers::Match stored =
        matches.emplace_back(match_for(candidate, models_.profiles()[model], *results[model]));
    std::string& location = stored.origin.location;
    if (location.empty()) location = stored.origin.path;
    if (stored.decision(speakers_, rates) == scoring::Verdict::no_match) {
      location.clear();
      stored.origin.fingerprint = {};
    }
    add_match(database_, stored);
    const speakers::Profile& profile = models_.profiles()[model];
    if (stored.decision(speakers_, rates) == scoring::Verdict::match &&
        scorer_.is_many_people(profile.model, speech_[position])) {
      tally_.many_people.insert(profile.speaker.name);
    }
  }

  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const std::size_t model = ranked[rank];
    const speakers::Match& match = matches[rank];
    const double weight = results[model]->weight;
    speakers::Profile& profile = models_.profiles()[model];
    // The voiceprint is of the whole voice, so all of that must be theirs.
    if (!(weight > 0) || candidate.voice->speech_s < least_update_speech_s ||
        candidate.voice->holds_prompt || match.origin.turns != candidate.voice->turns() ||
        !may_learn(match, profile.speaker, voices)) {
      continue;
    }
    if (models_.learn(profile,
                      {speakers::JournalEntry::Kind::update, match.origin,
                       candidate.voice->speech_s, match.score, match.chance, weight, match.file},
                      borrowed(candidate.voice->voiceprint), speech_[position])) {
      ++tally_.updates;
    }
    break;
  }
  return lacks_neighbours;
}

bool Search::may_learn(const speakers::Match& match, const speakers::Speaker& speaker,
                       std::size_t voices) {
  const graph::SearchOptions& rates = scorer_.system().pipeline.search;
  if (match.false_alarm_rate(speakers_) > std::min(rates.false_alarm_rate, rates.adaptation_rate))
    return false;
  const auto updates = database_.value<double>(
      "SELECT count(*) FROM journal WHERE speaker = ? AND kind != ? AND weight > 0 AND NOT undone",
      speaker.id, speakers::JournalEntry::Kind::enrolment);
  if (match.chance * static_cast<double>(std::max(voices, least_voices_counted)) >
      stranger_share_of_updates * (*updates + 1)) {
    return false;
  }
  const auto names_the_voice = [&](const speakers::Match& best) {
    return best.voice == match.voice && best.speaker == speaker.id;
  };
  return std::ranges::any_of(best_matches(database_, match.file, match.window, match.window + 1),
                             names_the_voice);
}

}  // namespace earmark::scan
