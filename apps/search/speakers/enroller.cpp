#include "apps/search/speakers/enroller.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/names.hpp"
#include "apps/search/speakers/same_speech.hpp"
#include "apps/search/speakers/second_names.hpp"
#include "apps/search/speakers/voice_choice.hpp"
#include "graph/parallel.hpp"

namespace earmark::speakers {
namespace {

/// Audio is unlike a voice when this share of strangers would score as high.
constexpr double stranger_chance = 0.25;

/// On unfamiliar audio the chance is that of the worst distortion, so it must be higher to count.
bool is_like_a_stranger(const TrialResult& trial) {
  return trial.chance > (trial.is_familiar ? 1 : 2) * stranger_chance;
}
/// A shorter excerpt says too little to be judged apart from the others that came with it.
constexpr double telling_speech_s = 8;
constexpr double least_new_s = 0.5;
/// Fixed, since an enrolment is judged with the rest of its group.
constexpr std::size_t excerpts_per_group = 32;

}  // namespace

Enroller::Enroller(std::filesystem::path path, graph::System system, bool force,
                   const graph::Resources& resources)
    : path_(std::move(path)),
      system_(std::move(system)),
      force_(force),
      resources_(resources),
      observer_(*resources.observer),
      extractor_(system_, observer_) {
  scorer_.emplace(system_, graph::Feedback::off, observer_);
}

void Enroller::open() {
  Database::create(path_, system_);
  database_.emplace(path_).check_fits(system_, "this one");
  if (auto fitted = stored_fit(*database_, system_)) {
    scorer_.emplace(std::move(*fitted), graph::Feedback::off, observer_);
  }
}

void Enroller::enrol(const Excerpts& excerpts) {
  std::vector<Sample> group;
  extract_samples(excerpts, extractor_, resources_, [&](std::vector<Sample> samples) {
    for (Sample& sample : samples) {
      group.push_back(std::move(sample));
      if (group.size() == excerpts_per_group) add(std::exchange(group, {}));
    }
  });
  add(std::move(group));
  finish();
}

std::map<std::string, Enroller::Lot> Enroller::usable_lots(std::vector<Sample> group) {
  std::map<std::string, Lot> lots;
  for (Sample& sample : group) {
    const std::string& name = sample.excerpt.speaker;
    const auto known = database_ ? database_->find(name) : std::nullopt;
    Lot& lot = lots[known ? known->name : new_name(name)];
    lot.push_back(std::move(sample));
  }
  for (auto& [name, lot] : lots) {
    choose_voices(lot, *scorer_);
    for (const Sample& sample : lot) {
      const std::string& path = sample.origin.path;
      for (const std::string& remark : sample.remarks) observer_.note(graph::about(path, remark));
      if (sample.failure) observer_.failure(path, sample.failure.message);
      for (const std::string& line : sample.hints) observer_.note(line);
    }
    std::erase_if(lot, [](const Sample& sample) { return !sample.voiceprint || sample.failure; });
  }
  std::erase_if(lots, [](const auto& entry) { return entry.second.empty(); });
  return lots;
}

void Enroller::add(std::vector<Sample> group) {
  if (!database_ && Database::exists(path_)) open();
  std::map<std::string, Lot> lots = usable_lots(std::move(group));
  if (lots.empty()) return;

  if (!database_) open();
  std::erase_if(judges_, [&](const auto& judge) { return !lots.contains(judge.first); });
  Transaction transaction(*database_, Transaction::Mode::write);
  if (!force_) refuse_second_names(lots);
  std::vector<Speaker> speakers;
  for (auto& [name, lot] : lots) {
    std::optional<Speaker> speaker = database_->find(name);
    if (!speaker) {
      speaker = database_->add_speaker(name, "");
      new_names_.insert(name);
    }
    if (!force_ && !new_names_.contains(name)) refuse_strangers(*speaker, lot);
    if (!force_ && new_names_.contains(name)) warn_of_mixed_voices(name, lot);
    add_lot(*speaker, lot);
    // A model is made from all its audio, so making it for every group would take quadratic time.
    if (is_stale_.try_emplace(name, false).second) {
      speakers.push_back(*speaker);
    } else {
      is_stale_[name] = true;
    }
  }
  make_models(speakers);
  transaction.commit();
}

void Enroller::finish() {
  if (!database_) return;
  Transaction transaction(*database_, Transaction::Mode::write);
  std::vector<Speaker> speakers;
  for (const auto& [name, is_stale] : is_stale_) {
    if (const auto speaker = is_stale ? database_->find(name) : std::nullopt) {
      speakers.push_back(*speaker);
    }
  }
  make_models(speakers);
  transaction.commit();
}

void Enroller::refuse_second_names(std::map<std::string, Lot>& lots) {
  std::vector<std::string> names;
  std::vector<graph::Snapshot> voiceprints;
  for (const auto& [name, lot] : lots) {
    if (database_->find(name)) continue;
    names.push_back(name);
    voiceprints.push_back(std::ranges::max_element(lot, {}, &Sample::speech_s)->voiceprint);
  }
  if (names.empty()) return;
  // The names of one command are not compared with each other, as that would take quadratic time.
  std::vector<Speaker> earlier = database_->speakers();
  std::erase_if(earlier, [&](const Speaker& speaker) { return new_names_.contains(speaker.name); });
  const auto known = known_names_of(voiceprints, earlier, *database_, *scorer_);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!known[i]) continue;
    observer_.failure(names[i],
                      fmt::format("{0}: this voice is enrolled already, as '{1}'; enrol the audio "
                                  "under that name, or add --force if it is somebody else",
                                  names[i], *known[i]));
    lots.erase(names[i]);
  }
}

void Enroller::refuse_strangers(const Speaker& speaker, Lot& lot) {
  if (!judges_.contains(speaker.name)) {
    Models models(*database_, *scorer_);
    models.load({&speaker, 1});
    judges_[speaker.name] = models.profiles()[0].model;
  }
  const graph::Model& judge = judges_[speaker.name];
  std::vector<TrialResult> trials(lot.size());
  graph::for_each_block(trials.size(), 1, [&](std::size_t i, std::size_t) {
    const graph::Values speech = scorer_->values_of(lot[i].voiceprint);
    trials[i] = scorer_->compare(judge, speech);
  });
  double unlike_minus_like_s = 0;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    unlike_minus_like_s += (is_like_a_stranger(trials[i]) ? 1 : -1) * lot[i].speech_s;
  }
  for (std::size_t i = 0; i < trials.size(); ++i) {
    Sample& sample = lot[i];
    if (!is_like_a_stranger(trials[i])) continue;
    if (sample.speech_s < telling_speech_s && unlike_minus_like_s < 0) continue;
    sample.voiceprint = nullptr;
    observer_.failure(sample.origin.path,
                      fmt::format("does not sound like '{}': {:.0f}% of strangers would score as "
                                  "high; if it is them, add --force",
                                  speaker.name, 100 * trials[i].chance));
  }
}

/// A new name has no model to judge by, so its longest excerpt stands in for one. When most of the
/// others are unlike that, it is itself the odd one.
void Enroller::warn_of_mixed_voices(const std::string& name, const Lot& lot) const {
  std::vector<const Sample*> others;
  for (const Sample& sample : lot) {
    if (sample.speech_s >= telling_speech_s) others.push_back(&sample);
  }
  if (others.size() < 2) return;
  const Sample* longest = std::ranges::max(others, {}, &Sample::speech_s);
  std::erase(others, longest);
  std::vector<const Sample*> unlike;
  // A model that cannot be made is reported when the name's own is.
  graph::failure_of([&] {
    graph::Model model{.name = name};
    scorer_->enrol(model, longest->voiceprint);
    for (const Sample* other : others) {
      if (is_like_a_stranger(scorer_->compare(model, scorer_->values_of(other->voiceprint)))) {
        unlike.push_back(other);
      }
    }
  });
  if (unlike.size() > 1 && 2 * unlike.size() > others.size()) unlike = {longest};
  for (const Sample* sample : unlike) {
    observer_.note(graph::about(
        sample->origin.path,
        fmt::format("does not sound like the rest of '{}', but was enrolled; if it is somebody "
                    "else, remove the name and enrol it again",
                    name)));
  }
}

void Enroller::add_lot(Speaker& speaker, Lot& lot) {
  for (Sample& sample : lot) {
    if (!sample.voiceprint) continue;
    const std::string& gender = sample.excerpt.gender;
    if (!gender.empty() && gender != speaker.gender) {
      speaker.gender = gender;
      database_->run("UPDATE speakers SET gender = ? WHERE id = ?", gender, speaker.id);
      database_->revise(speaker);
    }
    Gain& gain = gains_[speaker.name];
    if (!trim_repeats(speaker, sample)) {
      ++gain.repeated;
      continue;
    }
    add_entry(*database_, speaker,
              {.origin = sample.origin, .speech_s = sample.speech_s, .weight = 1},
              sample.voiceprint);
    ++gain.added;
    gain.added_speech_s += sample.speech_s;
  }
}

/// Makes each second of speech count once: the sample loses what is enrolled already, and takes
/// the place of the updates that it overlaps. Returns whether any of it is left.
bool Enroller::trim_repeats(Speaker& speaker, Sample& sample) {
  const auto shared = entries_sharing(*database_, speaker, sample.origin);
  Turns rest = sample.origin.turns;
  for (const JournalEntry& entry : shared) {
    if (!entry.counts() || entry.kind != JournalEntry::Kind::enrolment) continue;
    if (entry.origin.audio_hash == sample.origin.audio_hash) return false;
    rest = without(rest, without(sample.origin.turns, not_shared(sample.origin, entry.origin)));
  }
  if (rest != sample.origin.turns) {
    if (seconds_of(rest) < least_new_s) return false;
    sample.excerpt.turns = rest;
    sample.excerpt.is_trusted = true;
    sample = extract_sample(sample.excerpt, extractor_);
    if (sample.failure.kind == graph::Failure::Kind::nothing_to_use) return false;
    if (!sample.voiceprint)
      graph::fail("{}", graph::about(sample.origin.path, sample.failure.message));
  }
  for (const JournalEntry& entry : shared) {
    if (entry.counts() && entry.kind != JournalEntry::Kind::enrolment) {
      erase_entry(*database_, speaker, entry);
    }
  }
  return true;
}

void Enroller::make_models(std::span<const Speaker> speakers) {
  Models models(*database_, *scorer_);
  models.load(speakers, Models::OnFailure::keep_going);
  models.save();
  for (const Profile& profile : models.profiles()) {
    const Speaker& speaker = profile.speaker;
    if (profile.failure) {
      if (!new_names_.contains(speaker.name)) {
        graph::fail("{}", graph::about(speaker.name, profile.failure.message));
      }
      observer_.failure(speaker.name, profile.failure.message);
      database_->run("DELETE FROM speakers WHERE id = ?", speaker.id);
      gains_.erase(speaker.name);
    } else if (gains_.contains(speaker.name)) {
      gains_[speaker.name].total_speech_s =
          database_
              ->value<double>(
                  "SELECT sum(speech_s) FROM journal WHERE speaker = ? AND kind = ? "
                  "AND NOT undone",
                  speaker.id, JournalEntry::Kind::enrolment)
              .value_or(0);
    }
  }
}

}  // namespace earmark::speakers
