#include "apps/search/speakers/models.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "graph/parallel.hpp"

namespace earmark::speakers {

namespace {

graph::Model blank_model(const Speaker& speaker) {
  graph::Model model{speaker.name};
  if (!speaker.gender.empty()) model.labels["gender"] = speaker.gender;
  return model;
}

/// `mutex` guards the database.
void enrol_from(std::span<const JournalEntry> history, graph::Model& model, const Scorer& scorer,
                Database& database, std::mutex& mutex) {
  std::vector<const JournalEntry*> enrolment;
  for (const JournalEntry& entry : history) {
    if (entry.counts() && entry.kind == JournalEntry::Kind::enrolment) enrolment.push_back(&entry);
  }
  scorer.enrol(model, enrolment.size(), [&](std::size_t i) {
    const std::lock_guard lock(mutex);
    return voiceprint_of(database, *enrolment[i]);
  });
}

}  // namespace

graph::Model enrolled_model(Database& database, const Scorer& scorer, const Speaker& speaker) {
  graph::Model model = blank_model(speaker);
  std::mutex mutex;
  enrol_from(history_of(database, speaker), model, scorer, database, mutex);
  return model;
}

void Models::load(std::span<const Speaker> speakers, OnFailure on_failure) {
  std::unordered_map<std::int64_t, Profile*> held;
  for (Profile& profile : profiles_) held[profile.speaker.id] = &profile;
  std::vector<Profile> profiles(speakers.size());
  std::vector<Profile*> missing;
  for (std::size_t i = 0; i < speakers.size(); ++i) {
    const auto old = held.find(speakers[i].id);
    if (old != held.end() && old->second->speaker.revision == speakers[i].revision) {
      profiles[i] = std::move(*old->second);
    } else {
      profiles[i].model = blank_model(speakers[i]);
      missing.push_back(&profiles[i]);
    }
    profiles[i].speaker = speakers[i];
  }
  profiles_ = std::move(profiles);
  models_.clear();
  for (const Profile& profile : profiles_) models_.push_back(&profile.model);

  graph::for_each_block(missing.size(), 1, [&](std::size_t i, std::size_t) {
    Profile& profile = *missing[i];
    if (!restore(profile)) profile.failure = graph::failure_of([&] { replay(profile); });
  });
  for (const Profile& profile : profiles_) {
    if (on_failure == OnFailure::stop && profile.failure) {
      graph::fail("the model of '{}' cannot be made: {}", profile.speaker.name,
                  profile.failure.message);
    }
  }
}

/// A damaged state counts as missing.
bool Models::restore(Profile& profile) {
  std::unique_lock lock(database_mutex_);
  const auto stored =
      database_.value<std::string>("SELECT bytes FROM states WHERE speaker = ? AND system = ?",
                                   profile.speaker.id, scorer_.fingerprint());
  lock.unlock();
  const auto read = [&] {
    profile.model.state =
        graph::values_from_bytes(scorer_.system().pipeline, database_.verified(*stored));
  };
  return stored && !graph::failure_of(read);
}

void Models::replay(Profile& profile) {
  const auto voiceprint = [&](const JournalEntry& entry) {
    const std::lock_guard lock(database_mutex_);
    return voiceprint_of(database_, entry);
  };
  std::unique_lock lock(database_mutex_);
  const std::vector<JournalEntry> history = history_of(database_, profile.speaker);
  lock.unlock();

  enrol_from(history, profile.model, scorer_, database_, database_mutex_);
  for (const JournalEntry& entry : history) {
    if (!entry.counts() || entry.kind == JournalEntry::Kind::enrolment) continue;
    scorer_.update(profile.model, scorer_.values_of(voiceprint(entry)), entry.update_weight());
  }
  profile.is_saved = false;
}

std::optional<std::int64_t> Models::learn(Profile& profile, const JournalEntry& entry,
                                          const graph::Snapshot& voiceprint,
                                          const graph::Values& speech) {
  constexpr double least_growth = 1.2;
  const auto known = entries_sharing(database_, profile.speaker, entry.origin);
  double known_s = 0;
  for (const JournalEntry& earlier : known) {
    if (earlier.kind != JournalEntry::Kind::update || !earlier.counts()) return {};
    known_s += earlier.speech_s;
  }
  if (entry.speech_s < least_growth * known_s) return {};
  for (const JournalEntry& earlier : known) erase_entry(database_, profile.speaker, earlier);
  if (!known.empty()) replay(profile);

  scorer_.update(profile.model, speech, entry.update_weight());
  profile.is_saved = false;
  return add_entry(database_, profile.speaker, entry, voiceprint);
}

bool Models::has_unsaved() const { return !std::ranges::all_of(profiles_, &Profile::is_saved); }

void Models::save() {
  for (Profile& profile : profiles_) {
    if (std::exchange(profile.is_saved, true)) continue;
    const std::string state =
        graph::values_to_bytes(scorer_.system().pipeline, profile.model.state);
    database_.run("REPLACE INTO states SELECT id, ?, ? FROM speakers WHERE id = ? AND revision = ?",
                  scorer_.fingerprint(), Bytes{Database::with_checksum(state)}, profile.speaker.id,
                  profile.speaker.revision);
  }
}

}  // namespace earmark::speakers
