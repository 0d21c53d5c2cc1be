#include "apps/search/scan/pass.hpp"
#include "apps/search/scan/prompts.hpp"

#include <algorithm>

#include "apps/search/scan/waiting.hpp"

namespace earmark::scan {
namespace {

// These bound a batch's memory, what a kill can lose, and how long other processes wait.
constexpr std::size_t most_trials_per_commit = 100'000;
/// A model that learns is scored again for the rest of its batch.
constexpr std::size_t most_voices_per_adapting_commit = 64;

}  // namespace

std::vector<speakers::Speaker> speakers_to_seek(speakers::Database& database) {
  std::vector<speakers::Speaker> all = database.speakers();
  if (all.empty()) {
    graph::fail("{}: has no speakers to look for; 'earmark enroll' adds one",
                database.path().string());
  }
  return all;
}

Goal goal_for(std::span<const speakers::Speaker> sought, const std::string& system_key,
              bool adapts) {
  return {system_key, std::ranges::max(sought, {}, &speakers::Speaker::edition).edition, adapts};
}

Pass::Pass(speakers::Database& database, const graph::SearchOptions& rates,
           const std::string& system_key, bool adapts, std::size_t voices_to_wait,
           Findings& findings)
    : database_(database),
      findings_(findings),
      rates_(rates),
      sought_(speakers_to_seek(database)),
      ledger_(database, goal_for(sought_, system_key, adapts)),
      voices_to_wait_(voices_to_wait) {
  database.run(
      "UPDATE settings SET rate = ?1, unsure_rate = ?2 WHERE (rate, unsure_rate) IS NOT (?1, ?2)",
      rates_.false_alarm_rate, rates_.unsure_rate);
}

void Pass::use(const speakers::Scorer& scorer, speakers::Models& models, SearchTally& tally,
               graph::Observer& observer) {
  models_ = &models;
  search_.emplace(database_, scorer, models, sought_.size(), tally, observer);
}

void Pass::take(std::span<Arrival> arrivals) {
  while (!arrivals.empty()) {
    const std::size_t taken = take_some(arrivals, Round::first);
    for (Arrival& arrival : arrivals.first(taken)) arrival = {};
    arrivals = arrivals.subspan(taken);
  }
}

void Pass::judge_again() {
  for (;;) {
    std::vector<Arrival> arrivals = windows_to_retry(database_, ledger_);
    if (arrivals.empty()) return;
    take_some(arrivals, Round::again);
  }
}

void Pass::report_withheld() {
  speakers::Transaction reading(database_, speakers::Transaction::Mode::read);
  std::vector<Finding> found;
  for (const Judged& judged : std::exchange(withheld_, {})) found.push_back(finding_for(judged));
  reading.commit();
  findings_.add(found, sought_.size(), rates_);
}

/// Shortens `arrivals` to one batch.
std::vector<Candidate> Pass::candidates_in(std::span<const Arrival>& arrivals, Round round) {
  std::size_t most = std::max<std::size_t>(most_trials_per_commit / sought_.size(), 16);
  if (goal().adapts) most = std::min(most, most_voices_per_adapting_commit);
  speakers::Transaction reading(database_, speakers::Transaction::Mode::read);
  std::vector<Candidate> candidates;
  std::size_t count = 0;
  for (; count < arrivals.size() && candidates.size() < most; ++count) {
    const auto& [recording, window, failure, recurrences] = arrivals[count];
    if (!window) continue;
    const std::int64_t done_edition =
        round == Round::again ? 0 : ledger_.done_edition(*recording, window->number);
    for (const Voice& voice : window->voices) {
      candidates.push_back(
          {recording.get(), &voice, 0, window->number, voice.number, done_edition});
    }
  }
  if (!candidates.empty()) load_models();
  reading.commit();
  arrivals = arrivals.first(count);
  return candidates;
}

std::size_t Pass::take_some(std::span<const Arrival> arrivals, Round round) {
  std::vector<Candidate> candidates = candidates_in(arrivals, round);
  search_->score_ahead(candidates);

  speakers::Transaction transaction(database_, speakers::Transaction::Mode::write);
  if (!candidates.empty()) load_models();
  std::vector<Finding> found;
  for (std::size_t next = 0; const Arrival& arrival : arrivals) {
    const Recording& recording = *arrival.recording;
    const auto file = ledger_.file_of(recording);
    if (file && !arrival.window && !recording.location.empty()) {
      locate_matches(database_, *file, recording.location, sought_.size(), rates_);
    }
    if (arrival.window) {
      PromptFilter::save(database_, arrival);
      if (round == Round::again) ledger_.reopen(*file, arrival.window->number);
      const std::int64_t done_edition = ledger_.renew(*file, *arrival.window);
      bool lacks_neighbours = false;
      for (const std::size_t end = next + arrival.window->voices.size(); next < end; ++next) {
        candidates[next].file = *file;
        candidates[next].done_edition = done_edition;
        lacks_neighbours |= search_->settle(next, ledger_.voices());
      }
      if (voices_to_wait_ > 0 && (lacks_neighbours || done_edition == 0)) {
        record_waiting(database_, *file, arrival, lacks_neighbours, voices_to_wait_);
      }
    }
    if (round == Round::again) continue;
    Judged judged{{.recording = arrival.recording, .failure = arrival.failure}, file};
    if (arrival.window) {
      judged.window = arrival.window->number;
      judged.finding.until_s = arrival.window->start_s + arrival.window->seconds;
    }
    if (!withheld_.empty() || (voices_to_wait_ > 0 && file && is_waiting(database_, *file))) {
      withheld_.push_back(std::move(judged));
    } else {
      found.push_back(finding_for(judged));
    }
  }
  models_->save();
  transaction.commit();
  findings_.add(found, sought_.size(), rates_);
  return arrivals.size();
}

/// Other processes may have changed or removed speakers since the last transaction.
void Pass::load_models() {
  std::vector<speakers::Speaker> speakers = database_.speakers();
  std::erase_if(speakers, [&](const auto& speaker) { return speaker.id > sought_.back().id; });
  models_->load(speakers);
}

Finding Pass::finding_for(const Judged& judged) {
  auto [finding, file, window] = judged;
  const std::int64_t until = window ? *window + 1 : INT64_MAX;
  if (!file) return finding;
  finding.file = *file;
  is_reported_.resize(std::max<std::size_t>(is_reported_.size(), *file + 1));
  finding.is_repeat = is_reported_[*file];
  if (finding.is_repeat) return finding;

  finding.matches = best_matches(database_, *file, reported_windows_, until);
  finding.was_known = !window && reported_windows_ == 0;
  reported_windows_ = window ? until : 0;
  if (!window) {
    finding.coverage = ledger_.coverage(*file);
    is_reported_[*file] = true;
  }
  return finding;
}

}  // namespace earmark::scan
