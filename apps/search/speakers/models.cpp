#include "apps/search/speakers/models.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "nodes/numeric/parallel.hpp"

namespace earmark::speakers {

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
      profiles[i].model.name = speakers[i].name;
      if (!speakers[i].gender.empty()) profiles[i].model.labels["gender"] = speakers[i].gender;
      missing.push_back(&profiles[i]);
    }
    profiles[i].speaker = speakers[i];
  }
  profiles_ = std::move(profiles);

  numeric::for_each_block(missing.size(), 1, [&](std::size_t i, std::size_t) {
    Profile& profile = *missing[i];
    if (!restore(profile)) profile.failure = graph::failure_of([&] { replay(profile); });
  });
  for (const Profile& profile : profiles_) {
    if (on_failure == OnFailure::stop && !profile.failure.empty()) {
      graph::fail("the model of '{}' cannot be made: {}", profile.speaker.name, profile.failure);
    }
  }
}

/// A damaged state counts as missing.
bool Models::restore(Profile& profile) {
  std::unique_lock lock(database_mutex_);
  const auto stored =
      database_.value<std::string>("SELECT bytes FROM states WHERE speaker = ? AND system = ?",
                                   profile.speaker.id, comparer_.fingerprint());
  lock.unlock();
  const auto read = [&] {
    profile.model.state =
        graph::values_from_bytes(comparer_.system().pipeline, database_.verified(*stored));
  };
  return stored && graph::failure_of(read).empty();
}

void Models::replay(Profile& profile) {
  const auto print = [&](const Entry& entry) {
    const std::lock_guard lock(database_mutex_);
    return print_of(database_, entry);
  };
  std::unique_lock lock(database_mutex_);
  const std::vector<Entry> history = history_of(database_, profile.speaker);
  lock.unlock();

  std::vector<const Entry*> enrolment;
  for (const Entry& entry : history) {
    if (entry.counts() && entry.kind == Entry::Kind::enrolment) enrolment.push_back(&entry);
  }
  comparer_.enrol(profile.model, enrolment.size(),
                  [&](std::size_t i) { return print(*enrolment[i]); });
  for (const Entry& entry : history) {
    if (!entry.counts() || entry.kind == Entry::Kind::enrolment) continue;
    comparer_.update(profile.model, comparer_.values_of(print(entry)), entry.weight);
  }
  profile.is_saved = false;
}

std::int64_t Models::learn(Profile& profile, const Entry& entry, const graph::Snapshot& print,
                           const graph::Values& speech) {
  comparer_.update(profile.model, speech, entry.weight);
  profile.is_saved = false;
  return add_entry(database_, profile.speaker, entry, print);
}

bool Models::has_unsaved() const { return !std::ranges::all_of(profiles_, &Profile::is_saved); }

void Models::save() {
  for (Profile& profile : profiles_) {
    if (std::exchange(profile.is_saved, true)) continue;
    const std::string state =
        graph::values_to_bytes(comparer_.system().pipeline, profile.model.state);
    database_.run("REPLACE INTO states SELECT id, ?, ? FROM speakers WHERE id = ? AND revision = ?",
                  comparer_.fingerprint(), Bytes{Database::with_checksum(state)},
                  profile.speaker.id, profile.speaker.revision);
  }
}

}  // namespace earmark::speakers
