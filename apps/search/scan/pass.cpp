#include "apps/search/scan/pass.hpp"
#include "apps/search/scan/prompts.hpp"

#include <algorithm>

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

Pass::Pass(speakers::Database& database, const speakers::Scorer& scorer, speakers::Models& models,
           const std::string& system_key, Findings& findings, graph::Observer& observer)
    : database_(database),
      models_(models),
      findings_(findings),
      rates_(scorer.system().pipeline.search),
      sought_(speakers_to_seek(database)),
      ledger_(database, goal_for(sought_, system_key, scorer.adapts())),
      search_(database, scorer, models, sought_.size(), observer) {
  database.run(
      "UPDATE settings SET rate = ?1, unsure_rate = ?2 WHERE (rate, unsure_rate) IS NOT (?1, ?2)",
      rates_.false_alarm_rate, rates_.unsure_rate);
}

void Pass::take(std::span<Arrival> arrivals) {
  while (!arrivals.empty()) {
    const std::size_t taken = take_some(arrivals);
    for (Arrival& arrival : arrivals.first(taken)) arrival = {};
    arrivals = arrivals.subspan(taken);
  }
}

/// Shortens `arrivals` to one batch.
std::vector<Candidate> Pass::candidates_in(std::span<const Arrival>& arrivals) {
  std::size_t most = std::max<std::size_t>(most_trials_per_commit / sought_.size(), 16);
  if (goal().adapts) most = std::min(most, most_voices_per_adapting_commit);
  speakers::Transaction reading(database_, speakers::Transaction::Mode::read);
  std::vector<Candidate> candidates;
  std::size_t count = 0;
  for (; count < arrivals.size() && candidates.size() < most; ++count) {
    const auto& [recording, window, failure, recurrences] = arrivals[count];
    if (!window) continue;
    const std::int64_t done_edition = ledger_.done_edition(*recording, window->number);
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

std::size_t Pass::take_some(std::span<const Arrival> arrivals) {
  std::vector<Candidate> candidates = candidates_in(arrivals);
  search_.score_ahead(candidates);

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
      const std::int64_t done_edition = ledger_.renew(*file, *arrival.window);
      for (const std::size_t end = next + arrival.window->voices.size(); next < end; ++next) {
        candidates[next].file = *file;
        candidates[next].done_edition = done_edition;
        search_.settle(next);
      }
    }
    found.push_back(finding_for(arrival, file));
  }
  models_.save();
  transaction.commit();
  findings_.add(found, sought_.size(), rates_);
  return arrivals.size();
}

/// Other processes may have changed or removed speakers since the last transaction.
void Pass::load_models() {
  std::vector<speakers::Speaker> speakers = database_.speakers();
  std::erase_if(speakers, [&](const auto& speaker) { return speaker.id > sought_.back().id; });
  models_.load(speakers);
}

Finding Pass::finding_for(const Arrival& arrival, std::optional<std::int64_t> file) {
  Finding finding{.recording = arrival.recording, .failure = arrival.failure};
  const std::int64_t until = arrival.window ? arrival.window->number + 1 : INT64_MAX;
  if (arrival.window) finding.until_s = arrival.window->start_s + arrival.window->seconds;
  if (!file) return finding;
  finding.file = *file;
  is_reported_.resize(std::max<std::size_t>(is_reported_.size(), *file + 1));
  finding.is_repeat = is_reported_[*file];
  if (finding.is_repeat) return finding;

  finding.matches = best_matches(database_, *file, reported_windows_, until);
  finding.was_known = !arrival.window && reported_windows_ == 0;
  reported_windows_ = arrival.window ? until : 0;
  if (!arrival.window) {
    finding.coverage = ledger_.coverage(*file);
    is_reported_[*file] = true;
  }
  return finding;
}

}  // namespace earmark::scan
