#include "apps/search/scan/scanner.hpp"

#include <mutex>

#include <atomic>

#include "apps/search/speakers/cohort.hpp"
#include "graph/hash.hpp"

namespace earmark::scan {
namespace {

/// About a tenth of trials seem unfamiliar even in the conditions that a system was made for.
constexpr double usual_unfamiliar_share = 0.25;

graph::System with_rate(graph::System system, std::optional<double> false_alarm_rate) {
  if (false_alarm_rate) system.pipeline.search.false_alarm_rate = *false_alarm_rate;
  return system;
}

}  // namespace

bool Scanner::owns(const std::string& path) const {
  return speakers::is_file_of(database_.path(), path);
}

Scanner::Scanner(speakers::Database& database, graph::System system, ScanOptions options,
                 const graph::Resources& resources)
    : database_(database),
      options_(std::move(options)),
      resources_(resources),
      extractor_(system, *resources.observer),
      judge_(database, with_rate(std::move(system), options_.false_alarm_rate),
             {options_.adapts, options_.fit != ScanOptions::Fit::never, options_.keeps_prompts},
             resources),
      walk_database_(database.path()) {}

void Scanner::start_afresh(const std::vector<std::string>& paths) {
  if (options_.fit != ScanOptions::Fit::again) return;
  options_.fit = ScanOptions::Fit::extend;
  speakers::Transaction transaction(database_, speakers::Transaction::Mode::write);
  const std::string key = graph::hash_of(paths);
  if (database_.value<std::string>("SELECT refitting FROM settings") == key) return;
  drop_cohort(database_);
  database_.run("UPDATE settings SET cohort = voices_met, refitting = ?", key);
  transaction.commit();
}

void Scanner::run(const std::vector<std::string>& paths, Findings& findings,
                  const audio::Walker::Admit& admit) {
  start_afresh(paths);
  Ledger ledger(walk_database_, judge_.begin(findings));
  std::mutex ledger_mutex;
  const ExtractionHooks hooks{
      .admit = [&](const std::string& path) { return !owns(path) && (!admit || admit(path)); },
      .first_needed =
          [&](const Recording& recording) {
            const std::lock_guard lock(ledger_mutex);
            return ledger.first_needed(recording);
          },
      .take =
          [&](std::vector<Arrival> arrivals) {
            const graph::Span span(*resources_.observer, "(search)");
            for (Arrival& arrival : arrivals) prompts_.sift(arrival);
            judge_.take(std::move(arrivals));
          },
      .should_stop = options_.should_stop};
  extract_voices(paths, extractor_, resources_, hooks);
  if (options_.should_stop()) return;
  judge_.finish();
  database_.run("UPDATE settings SET refitting = NULL WHERE refitting IS NOT NULL");
}

std::vector<std::string> Scanner::remarks() const {
  std::vector<std::string> sentences;
  if (static_cast<double>(tally().unfamiliar) >
      usual_unfamiliar_share * static_cast<double>(tally().comparisons)) {
    sentences.emplace_back(
        "Much of this audio is unlike what the system knows, and too few people were met in such "
        "audio to compare it with. There a match needs a higher score and no model adapts. A scan "
        "of more people who were recorded in the same way lifts that");
  }
  for (const std::string& name : tally().many_people) {
    sentences.push_back(fmt::format(
        "The model of '{}' matches more, or more varied, voices than one person could be, so it "
        "does not learn. Check its hits and 'earmark speakers history', or enrol cleaner audio",
        name));
  }
  return sentences;
}

}  // namespace earmark::scan
