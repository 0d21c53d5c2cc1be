#include "apps/search/speakers/review.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/models.hpp"
#include "apps/search/speakers/scored_speech.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::speakers {
namespace {

/// Generous: losing a stranger's voice from the cohort costs next to nothing.
constexpr double cohort_removal_chance = 0.05;

/// Records a review in place of any earlier one, for every copy of the speech.
void record_review(Database& database, Speaker& speaker, const Match& match, Match::Review review,
                   const Sample& sample) {
  const bool confirms = review == Match::Review::confirmed;
  bool is_learnt = false;
  for (const JournalEntry& entry :
       entries_sharing(database, speaker, match.origin, Sameness::content)) {
    if (entry.kind == JournalEntry::Kind::enrolment) {
      is_learnt |= entry.counts();
    } else if (confirms && entry.counts() && !sample.voiceprint) {
      is_learnt = true;
    } else {
      erase_entry(database, speaker, entry);
    }
  }
  add_entry(database, speaker,
            {confirms ? JournalEntry::Kind::confirmed : JournalEntry::Kind::rejected, match.origin,
             sample.voiceprint ? sample.speech_s : seconds_of(match.origin.turns), match.score,
             match.chance, sample.voiceprint && !is_learnt ? 1.0 : 0.0},
            sample.voiceprint);
  database.run("UPDATE matches SET review = ? WHERE speaker = ? AND sound = ?", review, speaker.id,
               match.origin.audio_hash);
}

/// Marks the voiceprints that sound like the speaker to this system.
void mark_alike(Database& database, const graph::System& system, const Speaker& speaker,
                std::span<const graph::Snapshot> voiceprints, std::vector<char>& marks) {
  const Scorer scorer(system, graph::Feedback::off, graph::no_observer());
  Models models(database, scorer);
  models.load({&speaker, 1});
  numeric::for_each_block(voiceprints.size(), 1, [&](std::size_t i, std::size_t) {
    const graph::Values speech = scorer.values_of(voiceprints[i]);
    marks[i] |= scorer.compare(models.profiles()[0].model, speech).chance <= cohort_removal_chance;
  });
}

/// The fitted system is asked as well as the plain one: the first knows the conditions, but makes
/// light of a voice that fills much of its cohort.
std::size_t drop_from_cohort(Database& database, const graph::System& system,
                             const Speaker& speaker) {
  const std::vector<graph::Snapshot> voiceprints = cohort_voiceprints(database);
  if (voiceprints.empty()) return 0;
  std::vector<char> marks(voiceprints.size());
  mark_alike(database, system, speaker, voiceprints, marks);
  if (const auto fitted = stored_fit(database, system)) {
    mark_alike(database, *fitted, speaker, voiceprints, marks);
  }
  std::vector<graph::Snapshot> others;
  for (std::size_t i = 0; i < voiceprints.size(); ++i) {
    if (marks[i] == 0) others.push_back(voiceprints[i]);
  }
  if (others.size() == voiceprints.size()) return 0;

  graph::System fitted;
  if (!graph::failure_of([&] { fitted = fit_to(system, others); })) {
    keep_cohort(database, others, cohort_id(database));
    keep_fit(database, system, fitted);
  } else {
    keep_cohort(database, {}, "");
  }
  return voiceprints.size() - others.size();
}

}  // namespace

std::vector<std::string> undo_updates(Database& database, const std::string& name,
                                      std::span<const std::int64_t> ids) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  std::vector<JournalEntry> history = history_of(database, speaker);
  std::vector<std::string> paths;
  for (const std::int64_t id : ids) {
    const auto entry = std::ranges::find(history, id, &JournalEntry::id);
    if (entry == history.end()) {
      graph::fail("'{}' has no update {}; 'earmark speakers history' lists them", name, id);
    }
    if (!entry->counts()) graph::fail("update {} is out of the model of '{}' already", id, name);
    undo(database, speaker, *entry);
    entry->is_undone = true;
    paths.push_back(entry->origin.path);
  }
  transaction.commit();
  return paths;
}

std::string confirm_match(Database& database, const graph::System& system, const std::string& name,
                          std::int64_t id) {
  const Origin origin = match_of(database, database.speaker(name), id).origin;
  Sample sample;
  const graph::Failure failure = graph::failure_of([&] {
    if (!system.pipeline.update) graph::fail("the pipeline cannot adapt");
    sample = scored_speech(system, origin);
  });

  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  const Match match = match_of(database, speaker, id);
  record_review(database, speaker, match, Match::Review::confirmed, sample);
  transaction.commit();
  return failure ? graph::about(origin.location, failure.message) : "";
}

void reject_match(Database& database, const std::string& name, std::int64_t id) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  record_review(database, speaker, match_of(database, speaker, id), Match::Review::rejected, {});
  transaction.commit();
}

std::size_t remove_speaker(Database& database, const graph::System& system,
                           const std::string& name) {
  Transaction transaction(database, Transaction::Mode::write);
  const Speaker speaker = database.speaker(name);
  const std::size_t dropped = drop_from_cohort(database, system, speaker);
  // The runners-up for the person's voices would keep their paths, and come to the fore. Those
  // that are matches in their own right stay: one person may be enrolled under two names.
  database.run(
      "DELETE FROM matches AS other WHERE speaker != ?1 AND review = ?2 AND "
      "chance * looks * (SELECT count(*) FROM speakers) > ?3 AND EXISTS (SELECT 1 FROM matches "
      "WHERE +speaker = ?1 AND (file, stretch, voice) = (other.file, other.stretch, other.voice) "
      "AND chance <= other.chance)",
      speaker.id, Match::Review::none, last_rates(database).false_alarm_rate);
  database.run("DELETE FROM speakers WHERE id = ?", speaker.id);
  transaction.commit();
  database.run_script("VACUUM");
  return dropped;
}

}  // namespace earmark::speakers
