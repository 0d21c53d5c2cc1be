#include "apps/search/speakers/erasure.hpp"

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::speakers {
namespace {

/// Generous, since an update that goes by mistake costs its model little.
constexpr double erased_update_chance = 0.1;

/// Other names' corrections of the person's speech must last, but need not say where it is.
void forget_paths_in_corrections(Database& database, const Speaker& speaker) {
  database.run(
      "UPDATE journal SET path = '', location = '' WHERE (weight = 0 OR undone) AND sound IN "
      "(SELECT sound FROM matches WHERE speaker = ?1 AND review != ?2 AND location != '' "
      "UNION SELECT sound FROM journal WHERE speaker = ?1 AND weight > 0 AND NOT undone)",
      speaker.id, Match::Review::rejected);
}

/// The runners-up for the person's voices would keep their paths, and come to the fore. Those that
/// are matches in their own right stay: one person may be enrolled under two names.
void erase_runners_up(Database& database, const Speaker& speaker) {
  database.run(
      "DELETE FROM matches AS other WHERE speaker != ?1 AND (review = ?2 OR review = ?3 AND "
      "chance * looks * (SELECT count(*) FROM speakers) > ?4) AND EXISTS (SELECT 1 FROM matches "
      "WHERE +speaker = ?1 AND (file, stretch, voice) = (other.file, other.stretch, other.voice) "
      "AND (chance <= other.chance OR other.review = ?2))",
      speaker.id, Match::Review::rejected, Match::Review::none,
      last_rates(database).false_alarm_rate);
}

}  // namespace

std::vector<std::string> erase_from_other_models(Database& database, const graph::System& system,
                                                 const Speaker& speaker) {
  const Scorer scorer(fit_for_met_voices(database, system), graph::Feedback::off,
                      graph::no_observer());
  Models models(database, scorer);
  models.load({&speaker, 1});
  std::vector<std::string> names;
  for (Speaker& other : database.speakers()) {
    if (other.id == speaker.id) continue;
    std::optional<graph::Model> enrolled;
    for (const JournalEntry& entry : history_of(database, other)) {
      if (!entry.counts() || entry.kind != JournalEntry::Kind::update) continue;
      const graph::Values speech = scorer.values_of(voiceprint_of(database, entry));
      const double chance = scorer.compare(*models.models()[0], speech).chance;
      if (chance > erased_update_chance) continue;
      if (!enrolled) enrolled = enrolled_model(database, scorer, other);
      if (chance >= scorer.compare(*enrolled, speech).chance) continue;
      erase_entry(database, other, entry);
      database.run("DELETE FROM matches WHERE speaker = ? AND sound = ?", other.id,
                   entry.origin.audio_hash);
      names.push_back(other.name);
    }
  }
  return names;
}

void erase_speaker(Database& database, const std::string& name,
                   const std::function<void(const Speaker&)>& first) {
  database.speaker(name);
  // Rebuilding comes last and takes the most room, so it is tried before anything is changed.
  database.run_script("VACUUM");
  Transaction transaction(database, Transaction::Mode::write);
  const Speaker speaker = database.speaker(name);
  first(speaker);
  forget_paths_in_corrections(database, speaker);
  erase_runners_up(database, speaker);
  database.run("DELETE FROM recent_audio");
  database.run("DELETE FROM speakers WHERE id = ?", speaker.id);
  transaction.commit();
  database.run_script("VACUUM");
}

}  // namespace earmark::speakers
