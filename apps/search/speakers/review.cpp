#include "apps/search/speakers/review.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/corrections.hpp"
#include "apps/search/speakers/erasure.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/models.hpp"
#include "apps/search/speakers/own_speech.hpp"
#include "apps/search/speakers/scored_speech.hpp"
#include "graph/parallel.hpp"

namespace earmark::speakers {
namespace {

/// Records a review in place of any earlier one, for every copy of the speech.
void record_review(Database& database, Speaker& speaker, const Match& match, Match::Review review,
                   const Sample& sample) {
  const bool confirms = review == Match::Review::confirmed;
  bool is_learnt = false;
  for (const JournalEntry& entry : entries_sharing(database, speaker, match.origin)) {
    if (entry.kind == JournalEntry::Kind::enrolment) {
      is_learnt |= entry.counts();
    } else if (confirms && entry.counts() && !sample.voiceprint) {
      is_learnt = true;
    } else {
      erase_entry(database, speaker, entry);
    }
  }
  Origin learnt = match.origin;
  if (sample.voiceprint) learnt.turns = uncut(sample.origin.turns, match.origin.turns);
  add_entry(database, speaker,
            {confirms ? JournalEntry::Kind::confirmed : JournalEntry::Kind::rejected, learnt,
             sample.voiceprint ? sample.speech_s : seconds_of(match.origin.turns), match.score,
             match.chance, sample.voiceprint && !is_learnt ? 1.0 : 0.0},
            sample.voiceprint);
  review_matches(database, speaker, match.origin, review);
}

}  // namespace

TakenOut undo_updates(Database& database, const graph::System& system, const std::string& name,
                      std::span<const std::int64_t> ids) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  std::vector<JournalEntry> history = history_of(database, speaker);
  TakenOut taken;
  for (const std::int64_t id : ids) {
    const auto entry = std::ranges::find(history, id, &JournalEntry::id);
    if (entry == history.end()) {
      graph::fail("'{}' has no update {}; 'earmark speakers history' lists them", name, id);
    }
    if (!entry->counts()) graph::fail("update {} is out of the model of '{}' already", id, name);
    taken.named.push_back(*entry);
    entry->is_undone = true;
  }
  const auto take_out = [&] {
    for (const JournalEntry& entry : taken.named) undo(database, speaker, entry);
  };
  const auto is_update = [](const JournalEntry& entry) {
    return entry.kind == JournalEntry::Kind::update;
  };
  if (std::ranges::all_of(taken.named, is_update)) {
    take_out();
  } else {
    taken.drawn_in = with_what_it_drew_in(database, system, speaker, take_out);
  }
  transaction.commit();
  return taken;
}

std::string confirm_match(Database& database, const graph::System& system, const std::string& name,
                          std::int64_t id) {
  const Origin origin = match_of(database, database.speaker(name), id).origin;
  Sample sample;
  const graph::Failure failure = graph::failure_of([&] {
    if (!system.pipeline.update) graph::fail("the pipeline cannot adapt");
    sample = own_speech(database, system, name, scored_speech(system, origin));
  });

  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  const Match match = match_of(database, speaker, id);
  record_review(database, speaker, match, Match::Review::confirmed, sample);
  transaction.commit();
  return failure ? graph::about(origin.location, failure.message) : "";
}

std::vector<JournalEntry> reject_match(Database& database, const graph::System& system,
                                       const std::string& name, std::int64_t id) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  const Match match = match_of(database, speaker, id);
  const auto reject = [&] { record_review(database, speaker, match, Match::Review::rejected, {}); };
  std::vector<JournalEntry> drawn_in;
  if (std::ranges::any_of(entries_sharing(database, speaker, match.origin),
                          &JournalEntry::counts)) {
    drawn_in = with_what_it_drew_in(database, system, speaker, reject);
  } else {
    reject();
  }
  transaction.commit();
  return drawn_in;
}

Removal remove_speaker(Database& database, const graph::System& system, const std::string& name) {
  Removal removal;
  erase_speaker(database, name, [&](const Speaker& speaker) {
    removal.updates = erase_from_other_models(database, system, speaker);
    removal.is_system_clean = forget_people_met(database);
  });
  return removal;
}

}  // namespace earmark::speakers
