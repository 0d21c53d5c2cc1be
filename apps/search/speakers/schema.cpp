#include "apps/search/speakers/schema.hpp"

#include <fmt/core.h>

#include <vector>

#include "apps/search/speakers/names.hpp"

namespace earmark::speakers {
namespace {

// A new database is made as format 1 and then upgraded, so that the two ways cannot differ.
// AUTOINCREMENT keeps an id that the user has seen from ever meaning something else.
constexpr const char* format_1 = R"(
CREATE TABLE settings(print_fingerprint TEXT, edition INTEGER DEFAULT 0, cohort TEXT, rate REAL);
CREATE TABLE system(checksum TEXT, bytes BLOB);
CREATE TABLE speakers(
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, gender TEXT,
  edition INTEGER DEFAULT 0, revision INTEGER DEFAULT 0);

-- A model is the replay of its journal; states only saves the time of that.
CREATE TABLE journal(
  id INTEGER PRIMARY KEY AUTOINCREMENT, speaker INTEGER REFERENCES speakers ON DELETE CASCADE,
  kind INTEGER, undone INTEGER DEFAULT 0, path TEXT, location TEXT, content TEXT, side INTEGER,
  turns BLOB, sound TEXT, speech_s REAL, score REAL, chance REAL, weight REAL, file INTEGER);
CREATE INDEX journal_speaker ON journal(speaker);
CREATE INDEX journal_location ON journal(location);
CREATE INDEX journal_content ON journal(content);
CREATE INDEX journal_sound ON journal(sound);
CREATE INDEX journal_file ON journal(file);
CREATE TABLE prints(entry INTEGER PRIMARY KEY REFERENCES journal ON DELETE CASCADE, bytes BLOB);
CREATE TABLE states(
  speaker INTEGER PRIMARY KEY REFERENCES speakers ON DELETE CASCADE, system TEXT, bytes BLOB);

-- Nameless voices from a scanned archive, and the trained parts that they give.
CREATE TABLE cohort(id INTEGER PRIMARY KEY, bytes BLOB);
CREATE TABLE fits(system TEXT, node TEXT, bytes BLOB);

-- A scan's progress and results. A file's place is a hash, since paths often hold names.
CREATE TABLE files(
  id INTEGER PRIMARY KEY, place TEXT UNIQUE, size INTEGER, modified INTEGER, content TEXT,
  stretches INTEGER, remarks BLOB);
CREATE TABLE stretches(
  file INTEGER, number INTEGER, system TEXT, searched INTEGER, adapted INTEGER, seconds REAL,
  sides INTEGER, allowance REAL, voices INTEGER, PRIMARY KEY(file, number)) WITHOUT ROWID;
CREATE TABLE matches(
  id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER, stretch INTEGER, voice INTEGER,
  speaker INTEGER REFERENCES speakers ON DELETE CASCADE, location TEXT, side INTEGER, turns BLOB,
  sound TEXT, score REAL, chance REAL, looks REAL, review INTEGER);
CREATE INDEX matches_voice ON matches(file, stretch, voice);
CREATE INDEX matches_speaker ON matches(speaker);
)";

constexpr const char* format_2 = R"(
ALTER TABLE settings ADD unsure_rate REAL;

-- Audio fingerprints, and some of their keys to find a journal entry by.
ALTER TABLE journal ADD fingerprint BLOB;
ALTER TABLE matches ADD fingerprint BLOB;
CREATE TABLE landmarks(
  key INTEGER, entry INTEGER REFERENCES journal ON DELETE CASCADE, PRIMARY KEY(key, entry))
  WITHOUT ROWID;
CREATE INDEX landmarks_entry ON landmarks(entry);
CREATE INDEX journal_corrections ON journal(speaker) WHERE kind >= 2 OR undone;
CREATE INDEX files_content ON files(content);

-- A match that is made again gets the id that it had.
CREATE TABLE match_ids(
  id INTEGER PRIMARY KEY AUTOINCREMENT, speaker INTEGER REFERENCES speakers ON DELETE CASCADE,
  file INTEGER, stretch INTEGER, voice INTEGER, sound TEXT,
  UNIQUE(speaker, file, stretch, voice, sound));
INSERT INTO sqlite_sequence SELECT 'match_ids', seq FROM sqlite_sequence WHERE name = 'matches';
INSERT OR IGNORE INTO match_ids SELECT id, speaker, file, stretch, voice, sound FROM matches;

-- Audio fingerprints of the latest speech that was scanned, and of the prompts found in it.
CREATE TABLE recent_audio(
  is_prompt INTEGER, words INTEGER, content TEXT, bytes BLOB, PRIMARY KEY(is_prompt, words));

-- The cohort is in `fits`. It last took in the windows whose hashes are `windows_met`. `refitting`
-- is a hash of the paths of a --refit that has not finished.
ALTER TABLE settings ADD voices_met INTEGER DEFAULT 0;
ALTER TABLE settings ADD windows_met BLOB;
ALTER TABLE settings ADD refitting TEXT;

-- Windows with a possible match that lacked neighbours, and `voices_met` at the first and last try.
CREATE TABLE waiting(
  id INTEGER PRIMARY KEY, file INTEGER, number INTEGER, first INTEGER, last INTEGER, bytes BLOB,
  UNIQUE(file, number));
)";

void normalise_names(Connection& connection) {
  std::vector<std::string> names;
  Rows rows = connection.query("SELECT name FROM speakers");
  for (std::string name; rows.next(name);) names.push_back(name);
  for (const std::string& name : names) {
    const std::string tidy = normalised_name(name).value_or(name);
    if (tidy.empty() || tidy == name) continue;
    connection.run("UPDATE OR IGNORE speakers SET name = ? WHERE name = ?", tidy, name);
  }
}

}  // namespace

std::int64_t version_of(Connection& connection) {
  return connection.value<std::int64_t>("PRAGMA user_version").value_or(0);
}

void upgrade(Connection& connection) {
  const std::int64_t version = version_of(connection);
  if (version < 1) connection.run_script(format_1);
  if (version < 2) {
    connection.run_script(format_2);
    normalise_names(connection);
  }
  connection.run_script(fmt::format("PRAGMA user_version = {}", schema_version));
}

}  // namespace earmark::speakers
