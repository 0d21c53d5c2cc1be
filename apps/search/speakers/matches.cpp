#include "apps/search/speakers/matches.hpp"

#include <algorithm>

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
  database.run(
      "INSERT INTO matches(file, stretch, voice, speaker, location, side, turns, sound, score, "
      "chance, looks, review) VALUES(?,?,?,?,?,?,?,?,?,?,?,?)",
      match.file, match.window, match.voice, match.speaker, origin.location, origin.side,
      Bytes{graph::to_bytes(origin.turns)}, origin.audio_hash, match.score, match.chance,
      match.comparisons, match.review);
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
  const std::vector<Match> found = first_of_each_voice(
      database,
      database.query(SELECT_MATCHES "WHERE matches.id = ? AND speaker = ?", id, speaker.id));
  if (found.empty()) {
    graph::fail("'{}' has no match {}; 'earmark speakers matches' lists them", speaker.name, id);
  }
  return found.front();
}

#undef SELECT_MATCHES
#undef BEST_FIRST

Match::Review review_of(Database& database, const Speaker& speaker, const Origin& origin) {
  for (const JournalEntry& entry : entries_sharing(database, speaker, origin, Sameness::content)) {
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
