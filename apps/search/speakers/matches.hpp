#pragma once

#include "apps/search/speakers/journal.hpp"
#include "nodes/scoring/verdict.hpp"

// The comparisons that scans have kept, from which hits at any false-alarm rate follow.
namespace earmark::speakers {

/// One voice of a scanned file against one speaker.
struct Match {
  enum class Review { none, confirmed, rejected };

  std::int64_t file = 0;
  std::int64_t window = 0;
  std::int64_t voice = 0;  ///< Its number in the window.
  std::int64_t speaker = 0;
  Origin origin;  ///< It has a location and a fingerprint only when the match is worth a review.
  double score = 0;
  double chance = 1;
  double comparisons = 1;  ///< How many voices share their side's allowance of false alarms.
  Review review = Review::none;
  std::int64_t id = 0;
  std::string name;

  /// The lowest false-alarm rate at which it is a match, among so many speakers (Bonferroni).
  double false_alarm_rate(std::size_t speakers) const {
    return chance * comparisons * static_cast<double>(speakers);
  }
  scoring::Verdict decision(std::size_t speakers, const graph::SearchOptions& rates) const;
};

void add_match(Database& database, const Match& match);

/// Gives the file's location to those of its matches that are worth a review at these rates.
void locate_matches(Database& database, std::int64_t file, const std::string& location,
                    std::size_t speakers, const graph::SearchOptions& rates);

/// Each voice's best match, since a voice has one name, in the windows `from` to before `to`.
std::vector<Match> best_matches(Database& database, std::int64_t file, std::int64_t from,
                                std::int64_t to);
/// The same for all files, of those worth a review.
std::vector<Match> best_matches(Database& database);

/// Throws unless the speaker has a match with this id.
Match match_of(Database& database, const Speaker& speaker, std::int64_t id);

/// Marks all the speaker's matches of this speech, in whichever copy of it.
void review_matches(Database& database, const Speaker& speaker, const Origin& origin,
                    Match::Review review);

/// What the user has said of this speech, in whichever copy of it.
Match::Review review_of(Database& database, const Speaker& speaker, const Origin& origin);

/// Those of the last scan, which say what is a match and what is unsure.
graph::SearchOptions last_rates(Database& database);

}  // namespace earmark::speakers
