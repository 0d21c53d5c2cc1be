#include "apps/search/speakers/journal.hpp"

#include <algorithm>

#include "graph/error.hpp"

namespace earmark::speakers {
namespace {

/// Turns that were cut apart can still overlap by a rounding.
constexpr double least_shared_s = 0.05;

#define ENTRY_COLUMNS \
  "kind, path, location, content, side, turns, sound, speech_s, score, chance, weight, file"

std::vector<JournalEntry> read_entries(const Database& database, Rows rows) {
  std::vector<JournalEntry> entries;
  JournalEntry entry;
  Origin& origin = entry.origin;
  for (std::string_view turns;
       rows.next(entry.id, entry.is_undone, entry.kind, origin.path, origin.location,
                 origin.content, origin.side, turns, origin.audio_hash, entry.speech_s, entry.score,
                 entry.chance, entry.weight, entry.file);) {
    origin.turns = turns_from(database, turns);
    entries.push_back(entry);
  }
  return entries;
}

void note_change(Database& database, Speaker& speaker, const JournalEntry& entry) {
  if (!entry.counts()) return;
  database.revise(speaker);
  if (entry.kind == JournalEntry::Kind::enrolment) database.renew_search(speaker);
}

}  // namespace

Turns turns_from(const Database& database, std::string_view stored) {
  if (stored.size() <= sizeof(std::size_t)) {
    graph::fail("{}: is damaged (a time span is missing); restore a copy",
                database.path().string());
  }
  return graph::from_bytes<Turns>(stored);
}

std::vector<JournalEntry> history_of(Database& database, const Speaker& speaker) {
  return read_entries(database, database.query("SELECT id, undone, " ENTRY_COLUMNS
                                               " FROM journal WHERE speaker = ? ORDER BY id",
                                               speaker.id));
}

std::vector<JournalEntry> entries_sharing(Database& database, const Speaker& speaker,
                                          const Origin& origin, Sameness sameness) {
  std::optional<std::string_view> location;
  if (sameness == Sameness::content_or_location && !origin.location.empty()) {
    location = origin.location;
  }
  // The plus keeps SQLite off the index by speaker, which is the least selective.
  std::vector<JournalEntry> entries = read_entries(
      database, database.query("SELECT id, undone, " ENTRY_COLUMNS " FROM journal WHERE "
                               "(sound = ? OR content = ? OR location = ?) AND +speaker = ?",
                               origin.audio_hash, origin.content, location, speaker.id));
  std::erase_if(entries, [&](const JournalEntry& entry) {
    const double shared_s =
        seconds_of(origin.turns) - seconds_of(without(origin.turns, entry.origin.turns));
    return entry.origin.audio_hash != origin.audio_hash &&
           (entry.origin.side != origin.side || shared_s < least_shared_s);
  });
  return entries;
}

std::int64_t add_entry(Database& database, Speaker& speaker, const JournalEntry& entry,
                       const graph::Snapshot& voiceprint) {
  const Origin& origin = entry.origin;
  const std::int64_t id = database.insert(
      "INSERT INTO journal(speaker, " ENTRY_COLUMNS ") VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?)",
      speaker.id, entry.kind, origin.path, origin.location, origin.content, origin.side,
      Bytes{graph::to_bytes(origin.turns)}, origin.audio_hash, entry.speech_s, entry.score,
      entry.chance, entry.weight, entry.file);
  if (entry.counts()) {
    database.run("INSERT INTO prints VALUES(?, ?)", id,
                 Bytes{Database::with_checksum(*voiceprint)});
  }
  note_change(database, speaker, entry);
  return id;
}

#undef ENTRY_COLUMNS

graph::Snapshot voiceprint_of(Database& database, const JournalEntry& entry) {
  Rows rows = database.query("SELECT bytes FROM prints WHERE entry = ?", entry.id);
  std::string_view stored;
  rows.next(stored);
  return std::make_shared<std::string>(database.verified(stored));
}

void undo(Database& database, Speaker& speaker, const JournalEntry& entry) {
  if (entry.kind == JournalEntry::Kind::enrolment &&
      database.value<int>("SELECT count(*) FROM journal WHERE speaker = ? AND kind = ? AND NOT "
                          "undone",
                          speaker.id, entry.kind) == 1) {
    graph::fail("{} is the only enrolment of '{}'; enrol other audio first, or remove the speaker",
                entry.id, speaker.name);
  }
  database.run("UPDATE journal SET undone = 1 WHERE id = ?", entry.id);
  database.run("DELETE FROM prints WHERE entry = ?", entry.id);
  note_change(database, speaker, entry);
}

void erase_entry(Database& database, Speaker& speaker, const JournalEntry& entry) {
  database.run("DELETE FROM journal WHERE id = ?", entry.id);
  note_change(database, speaker, entry);
}

bool has_outdated_updates(Database& database, std::int64_t file, const std::string& content) {
  return database
      .query("SELECT 1 FROM journal WHERE file = ? AND content != ? AND NOT undone", file, content)
      .next();
}

void erase_outdated_updates(Database& database, std::int64_t file, const std::string& content) {
  for (Speaker& speaker : database.speakers()) {
    if (database
            .query("DELETE FROM journal WHERE file = ? AND content != ? AND NOT undone AND "
                   "+speaker = ? RETURNING id",
                   file, content, speaker.id)
            .next()) {
      database.revise(speaker);
    }
  }
}

}  // namespace earmark::speakers
