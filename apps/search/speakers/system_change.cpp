#include "apps/search/speakers/system_change.hpp"

#include <deque>
#include <map>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/excerpts.hpp"
#include "apps/search/speakers/journal.hpp"
#include "nodes/audio/walker.hpp"

namespace earmark::speakers {
namespace {

struct Rereading {
  std::string speaker;
  JournalEntry entry;
  std::string fault;  ///< Empty once it has its new voiceprint.
};

/// By location.
using Rereadings = std::multimap<std::string, Rereading>;

Rereadings model_audio(Database& database) {
  Rereadings all;
  for (const Speaker& speaker : database.speakers()) {
    for (const JournalEntry& entry : history_of(database, speaker)) {
      if (!entry.counts()) continue;
      const char* fault =
          entry.origin.location.empty() ? "it came through a pipe" : "it can no longer be read";
      all.emplace(entry.origin.location, Rereading{speaker.name, entry, fault});
    }
  }
  return all;
}

/// Those that can still be found, each with its entry's id as the speaker. An archive is gone
/// through once, however many of its members are wanted.
Excerpts excerpts_for(const Rereadings& wanted) {
  std::vector<std::string> files;
  for (const auto& [location, rereading] : wanted) {
    std::string file = audio::outermost_file(location);
    std::error_code absent;
    if (!std::filesystem::is_regular_file(file, absent)) continue;
    if (files.empty() || files.back() != file) files.push_back(std::move(file));
  }
  return [&wanted, walker = std::make_shared<audio::Walker>(std::move(files)),
          ready = std::deque<Excerpt>()]() mutable -> std::optional<Excerpt> {
    const auto is_wanted = [&](const audio::Entry& at) { return wanted.contains(at.source.path); };
    while (ready.empty()) {
      const auto found = walker->next(is_wanted);
      if (!found) return {};
      if (found->kind != audio::Entry::Kind::audio) continue;
      for (auto [at, end] = wanted.equal_range(found->source.path); at != end; ++at) {
        const JournalEntry& entry = at->second.entry;
        Excerpt& excerpt = ready.emplace_back(
            Excerpt{found->source, at->first, entry.origin.turns, std::to_string(entry.id)});
        excerpt.source.channel = entry.origin.side;
        excerpt.is_trusted = true;
      }
    }
    Excerpt next = std::move(ready.front());
    ready.pop_front();
    return next;
  };
}

void replace_voiceprint(Database& database, Rereading& rereading, const Sample& sample) {
  rereading.fault = sample.failure.message;
  if (sample.failure) return;
  if (sample.origin.content != rereading.entry.origin.content) {
    rereading.fault = "it has changed since";
    return;
  }
  database.run("INSERT OR REPLACE INTO prints VALUES(?, ?)", rereading.entry.id,
               Bytes{Database::with_checksum(*sample.voiceprint)});
  // The samples are hashed at the system's rate.
  database.run("UPDATE journal SET sound = ? WHERE id = ?", sample.origin.audio_hash,
               rereading.entry.id);
}

}  // namespace

SystemChange change_system(Database& database, const graph::System& system,
                           const graph::Resources& resources) {
  Transaction transaction(database, Transaction::Mode::write);
  Rereadings rereadings;
  if (!database.fits(system)) {
    rereadings = model_audio(database);
    database.run("DELETE FROM prints");
    drop_cohort(database);
    for (Speaker& speaker : database.speakers()) database.revise(speaker);
  }
  std::map<std::string, Rereading*> by_id;
  for (auto& [location, one] : rereadings) by_id[std::to_string(one.entry.id)] = &one;
  std::size_t done = 0;
  extract_samples(excerpts_for(rereadings), Extractor(system, graph::no_observer()), resources,
                  [&](const std::vector<Sample>& samples) {
                    for (const Sample& sample : samples) {
                      replace_voiceprint(database, *by_id.at(sample.excerpt.speaker), sample);
                      resources.observer->progress("recordings", ++done, rereadings.size());
                    }
                  });

  SystemChange change;
  std::string obstacles;
  for (const auto& [location, one] : rereadings) {
    if (one.fault.empty()) {
      ++change.recordings;
      continue;
    }
    const std::string line =
        fmt::format("{} {}: {}", one.speaker, one.entry.id,
                    graph::about(location.empty() ? one.entry.origin.path : location, one.fault));
    if (one.entry.kind == JournalEntry::Kind::enrolment) {
      obstacles += "\n  " + line;
    } else {
      database.run("UPDATE journal SET weight = 0 WHERE id = ?", one.entry.id);
      change.lost_updates.push_back(line);
    }
  }
  if (!obstacles.empty()) {
    graph::fail(
        "{} is unchanged, as these enrolments cannot be read again; put the audio back, or enrol "
        "other audio and take them out with 'earmark speakers undo NAME UPDATE':{}",
        database.path().string(), obstacles);
  }
  database.adopt(system);
  transaction.commit();
  return change;
}

}  // namespace earmark::speakers
