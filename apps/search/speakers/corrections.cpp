#include "apps/search/speakers/corrections.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/models.hpp"
#include "apps/search/speakers/names.hpp"

namespace earmark::speakers {
namespace {

using Kind = JournalEntry::Kind;

/// Goes through the updates in order, each against the model that those before it give. One that
/// `keeps` turns down, given its chance, is not taken in.
void retrace(Database& database, const Scorer& scorer, const Speaker& speaker,
             const std::function<bool(const JournalEntry&, double)>& keeps) {
  const std::vector<JournalEntry> history = history_of(database, speaker);
  graph::Model model = enrolled_model(database, scorer, speaker);
  for (const JournalEntry& entry : history) {
    if (!entry.counts() || entry.kind == Kind::enrolment) continue;
    const graph::Values speech = scorer.values_of(voiceprint_of(database, entry));
    if (entry.kind == Kind::confirmed || keeps(entry, scorer.compare(model, speech).chance)) {
      scorer.update(model, speech, entry.update_weight());
    }
  }
}

}  // namespace

std::vector<JournalEntry> with_what_it_drew_in(Database& database, const graph::System& system,
                                               Speaker& speaker,
                                               const std::function<void()>& take_out) {
  const Scorer scorer(fit_for_met_voices(database, system), graph::Feedback::off,
                      graph::no_observer());
  std::map<std::int64_t, double> chances_before;
  retrace(database, scorer, speaker, [&](const JournalEntry& entry, double chance) {
    chances_before[entry.id] = chance;
    return true;
  });
  take_out();

  // An update that was as weak before was not drawn in by what has been taken out.
  constexpr double least_rise = 2;
  std::vector<JournalEntry> drawn_in;
  retrace(database, scorer, speaker, [&](const JournalEntry& entry, double chance) {
    const bool holds = chance <= std::max(system.pipeline.search.adaptation_rate,
                                          least_rise * chances_before[entry.id]);
    if (!holds) drawn_in.push_back(entry);
    return holds;
  });
  for (const JournalEntry& entry : drawn_in) undo(database, speaker, entry);
  if (!drawn_in.empty()) database.renew_search(speaker);
  return drawn_in;
}

void rename_speaker(Database& database, const std::string& name, const std::string& to) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker speaker = database.speaker(name);
  if (const auto other = database.find(new_name(to)); other && other->id != speaker.id) {
    graph::fail("'{}' is enrolled already; if they are one person, use 'earmark speakers merge'",
                other->name);
  }
  database.run("UPDATE speakers SET name = ? WHERE id = ?", new_name(to), speaker.id);
  database.revise(speaker);
  transaction.commit();
}

void merge_speakers(Database& database, const std::string& name, const std::string& into) {
  Transaction transaction(database, Transaction::Mode::write);
  Speaker gone = database.speaker(name);
  Speaker kept = database.speaker(into);
  if (gone.id == kept.id) graph::fail("'{}' cannot be merged into themselves", gone.name);
  // Of two entries for the same speech the surer stays. A rejection yields, since it may only have
  // meant that the speech was under the other name.
  const auto rank_of = [](const JournalEntry& entry) {
    constexpr std::array ranks{4, 1, 3, 0};  // By kind.
    return entry.is_undone ? 2 : ranks.at(static_cast<std::size_t>(entry.kind));
  };
  for (const JournalEntry& listed : history_of(database, gone)) {
    const JournalEntry entry = whole_entry(database, listed.id);
    for (const JournalEntry& twin : entries_sharing(database, kept, entry.origin)) {
      if (rank_of(entry) <= rank_of(twin)) {
        erase_entry(database, gone, entry);
        break;
      }
      erase_entry(database, kept, twin);
    }
  }
  database.run("UPDATE journal SET speaker = ? WHERE speaker = ?", kept.id, gone.id);
  database.run("UPDATE matches SET speaker = ? WHERE speaker = ?", kept.id, gone.id);
  database.run("UPDATE OR IGNORE match_ids SET speaker = ? WHERE speaker = ?", kept.id, gone.id);
  database.run("DELETE FROM speakers WHERE id = ?", gone.id);
  database.revise(kept);
  database.renew_search(kept);
  transaction.commit();
}

}  // namespace earmark::speakers
