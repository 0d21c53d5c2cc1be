#include "apps/search/speakers/journal.hpp"

#include <algorithm>

#include <algorithm>
#include <set>

#include "apps/search/speakers/same_speech.hpp"
#include "graph/error.hpp"

namespace earmark::speakers {
namespace {

/// Few enough that a look-up costs the same however long the history is.
constexpr std::size_t entries_per_landmark = 8;
constexpr std::size_t most_landmark_candidates = 4;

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

void add_ids(std::set<std::int64_t>& ids, Rows rows) {
  for (std::int64_t id = 0; rows.next(id);) ids.insert(id);
}

/// A person makes these, so they are few, and none may be missed.
std::set<std::int64_t> ids_of_corrections(Database& database, const Speaker& speaker) {
  std::set<std::int64_t> ids;
  add_ids(ids, database.query("SELECT id FROM journal INDEXED BY journal_corrections WHERE speaker "
                              "= ? AND (kind >= 2 OR undone)",
                              speaker.id));
  return ids;
}

void add_ids_by_landmarks(std::set<std::int64_t>& ids, Database& database, const Speaker& speaker,
                          const Origin& origin) {
  std::map<std::int64_t, int> votes;
  for (const std::int64_t key : landmarks_of(origin.fingerprint)) {
    Rows rows = database.query(
        "SELECT entry FROM landmarks CROSS JOIN journal ON id = entry WHERE key = ? AND speaker = "
        "? ORDER BY entry DESC LIMIT ?",
        key, speaker.id, entries_per_landmark);
    for (std::int64_t id = 0; rows.next(id);) ++votes[id];
  }
  for (std::size_t taken = 0; taken < most_landmark_candidates && !votes.empty(); ++taken) {
    const auto best =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
    ids.insert(best->first);
    votes.erase(best);
  }
}

std::vector<JournalEntry> those_sharing(Database& database, const std::set<std::int64_t>& ids,
                                        const Origin& origin) {
  std::vector<JournalEntry> entries;
  for (const std::int64_t id : ids) {
    JournalEntry entry = whole_entry(database, id);
    // An update of format 1 has only its location to tell that its file has grown.
    const bool may_have_grown =
        entry.kind == JournalEntry::Kind::update && entry.origin.fingerprint.words.empty() &&
        !origin.location.empty() && entry.origin.location == origin.location &&
        overlap(entry.origin, origin);
    if (may_have_grown || share_speech(origin, entry.origin)) entries.push_back(std::move(entry));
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

diarization::AudioFingerprint fingerprint_from(std::string_view stored) {
  return stored.empty() ? diarization::AudioFingerprint()
                        : graph::from_bytes<diarization::AudioFingerprint>(stored);
}

JournalEntry whole_entry(Database& database, std::int64_t id) {
  JournalEntry entry = read_entries(database, database.query("SELECT id, undone, " ENTRY_COLUMNS
                                                             " FROM journal WHERE id = ?",
                                                             id))
                           .at(0);
  entry.origin.fingerprint = fingerprint_from(
      database.value<std::string>("SELECT fingerprint FROM journal WHERE id = ?", id).value_or(""));
  return entry;
}

std::vector<JournalEntry> entries_sharing(Database& database, const Speaker& speaker,
                                          const Origin& origin) {
  std::set<std::int64_t> ids = ids_of_corrections(database, speaker);
  // The plus keeps SQLite off the index by speaker, which is the least selective.
  add_ids(ids, database.query("SELECT id FROM journal WHERE (sound = ? OR content = ? OR (location "
                              "= ? AND fingerprint IS NULL)) AND +speaker = ?",
                              origin.audio_hash, origin.content, origin.location, speaker.id));
  add_ids_by_landmarks(ids, database, speaker, origin);
  return those_sharing(database, ids, origin);
}

std::vector<JournalEntry> corrections_sharing(Database& database, const Speaker& speaker,
                                              const Origin& origin) {
  return those_sharing(database, ids_of_corrections(database, speaker), origin);
}

std::int64_t add_entry(Database& database, Speaker& speaker, const JournalEntry& entry,
                       const graph::Snapshot& voiceprint) {
  const Origin& origin = entry.origin;
  const std::int64_t id = database.insert(
      "INSERT INTO journal(speaker, " ENTRY_COLUMNS ") VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?)",
      speaker.id, entry.kind, origin.path, origin.location, origin.content, origin.side,
      Bytes{graph::to_bytes(origin.turns)}, origin.audio_hash, entry.speech_s, entry.score,
      entry.chance, entry.weight, entry.file);
  database.run("UPDATE journal SET fingerprint = ? WHERE id = ?",
               Bytes{graph::to_bytes(origin.fingerprint)}, id);
  if (entry.counts()) {
    for (const std::int64_t key : landmarks_of(origin.fingerprint)) {
      database.run("INSERT INTO landmarks VALUES(?, ?)", key, id);
    }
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

}  // namespace earmark::speakers
