#include "apps/search/speakers/matches.hpp"

#include <algorithm>

#include "apps/search/speakers/same_speech.hpp"
#include "graph/error.hpp"

namespace earmark::speakers {
namespace {

#define SELECT_MATCHES                                                                           \
  "SELECT file, stretch, voice, speaker, location, content, side, turns, sound, score, "         \
  "chance, looks, review, matches.id, name FROM matches JOIN speakers ON speakers.id = speaker " \
  "JOIN files ON files.id = file "
#define BEST_FIRST " ORDER BY file, stretch, voice, review DESC, chance, score DESC, speaker"

std::vector<Match> first_of_each_voice(const Database& database, Rows rows) {
  std::vector<Match> matches;
  Match match;
  Origin& origin = match.origin;
  for (std::string_view turns;
       rows.next(match.file, match.window, match.voice, match.speaker, origin.location,
                 origin.content, origin.side, turns, origin.audio_hash, match.score, match.chance,
                 match.comparisons, match.review, match.id, match.name);) {
    if (!matches.empty() && matches.back().file == match.file &&
        matches.back().window == match.window && matches.back().voice == match.voice) {
      continue;
    }
    origin.path = origin.location;
    origin.turns = turns_from(database, turns);
    matches.push_back(match);
  }
  return matches;
}

}  // namespace

scoring::Verdict Match::decision(std::size_t speakers, const graph::SearchOptions& rates) const {
  if (review == Review::rejected) return scoring::Verdict::no_match;
  const double needed = false_alarm_rate(speakers);
  if (review == Review::confirmed || needed <= rates.false_alarm_rate)
    return scoring::Verdict::match;
  return needed <= rates.unsure_rate ? scoring::Verdict::unsure : scoring::Verdict::no_match;
}

void add_match(Database& database, const Match& match) {
  const Origin& origin = match.origin;
  const auto id = database.value<std::int64_t>(
      "SELECT id FROM match_ids WHERE (speaker, file, stretch, voice, sound) = (?,?,?,?,?)",
      match.speaker, match.file, match.window, match.voice, origin.audio_hash);
  database.run(
      "REPLACE INTO matches(id, file, stretch, voice, speaker, location, side, turns, sound, "
      "score, "
      "chance, looks, review, fingerprint) VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
      id ? *id
         : database.insert("INSERT INTO match_ids VALUES(NULL,?,?,?,?,?)", match.speaker,
                           match.file, match.window, match.voice, origin.audio_hash),
      match.file, match.window, match.voice, match.speaker, origin.location, origin.side,
      Bytes{graph::to_bytes(origin.turns)}, origin.audio_hash, match.score, match.chance,
      match.comparisons, match.review, Bytes{graph::to_bytes(origin.fingerprint)});
}

void locate_matches(Database& database, std::int64_t file, const std::string& location,
                    std::size_t speakers, const graph::SearchOptions& rates) {
  database.run(
      "UPDATE matches SET location = ?1 WHERE file = ?2 AND location != ?1 AND "
      "(location != '' OR chance * looks * ?3 <= ?4)",
      location, file, speakers, std::max(rates.false_alarm_rate, rates.unsure_rate));
}

std::vector<Match> best_matches(Database& database, std::int64_t file, std::int64_t from,
                                std::int64_t to) {
  return first_of_each_voice(
      database, database.query(SELECT_MATCHES "WHERE file = ? AND stretch >= ? AND stretch < ? "
                                              "AND review != ?" BEST_FIRST,
                               file, from, to, Match::Review::rejected));
}

std::vector<Match> best_matches(Database& database) {
  return first_of_each_voice(
      database, database.query(SELECT_MATCHES "WHERE location != '' AND review != ?" BEST_FIRST,
                               Match::Review::rejected));
}

Match match_of(Database& database, const Speaker& speaker, std::int64_t id) {
  std::vector<Match> found = first_of_each_voice(
      database,
      database.query(SELECT_MATCHES "WHERE matches.id = ? AND speaker = ?", id, speaker.id));
  if (found.empty()) {
    graph::fail("'{}' has no match {}; 'earmark speakers matches' lists them", speaker.name, id);
  }
  found[0].origin.fingerprint = fingerprint_from(
      database.value<std::string>("SELECT fingerprint FROM matches WHERE id = ?", id).value_or(""));
  return found[0];
}

void review_matches(Database& database, const Speaker& speaker, const Origin& origin,
                    Match::Review review) {
  std::vector<std::int64_t> ids;
  Rows rows =
      database.query("SELECT id FROM matches WHERE speaker = ? AND (sound = ? OR location != '')",
                     speaker.id, origin.audio_hash);
  for (std::int64_t id = 0; rows.next(id);) {
    if (share_speech(origin, match_of(database, speaker, id).origin)) ids.push_back(id);
  }
  for (const std::int64_t id : ids)
    database.run("UPDATE matches SET review = ? WHERE id = ?", review, id);
}

#undef SELECT_MATCHES
#undef BEST_FIRST

Match::Review review_of(Database& database, const Speaker& speaker, const Origin& origin) {
  for (const JournalEntry& entry : corrections_sharing(database, speaker, origin)) {
    if (entry.kind == JournalEntry::Kind::confirmed) return Match::Review::confirmed;
    if (entry.kind == JournalEntry::Kind::rejected) return Match::Review::rejected;
  }
  return Match::Review::none;
}

graph::SearchOptions last_rates(Database& database) {
  graph::SearchOptions rates;
  database
      .query("SELECT ifnull(rate, ?), ifnull(unsure_rate, ?) FROM settings", rates.false_alarm_rate,
             rates.unsure_rate)
      .next(rates.false_alarm_rate, rates.unsure_rate);
  return rates;
}

}  // namespace earmark::speakers
