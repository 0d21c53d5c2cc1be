#include "apps/search/scan/judge.hpp"

#include <malloc.h>

#include "apps/search/scan/waiting.hpp"
#include "apps/search/speakers/cohort.hpp"
#include "graph/hash.hpp"
#include "graph/training.hpp"

namespace earmark::scan {

using speakers::Transaction;

Judge::Judge(speakers::Database& database, graph::System system, JudgeOptions options,
             const graph::Resources& resources)
    : database_(database), system_(std::move(system)), options_(options), resources_(resources) {
  speakers_to_seek(database);
  options_.uses_cohort &= graph::can_refit(system_.pipeline);
  load_cohort();
}

/// A cohort that grows leaves it as it is, or no window would ever be done.
std::string Judge::system_key() const {
  const auto cohort = database_.value<std::string>("SELECT cohort FROM settings").value_or("");
  return graph::hash_of(system_.fingerprint(), options_.uses_cohort ? "met" + cohort : "",
                        system_.recording_fingerprint(), options_.keeps_prompts);
}

Goal Judge::goal() const {
  return goal_for(speakers_to_seek(database_), system_key(), options_.adapts);
}

void Judge::load_cohort() {
  Transaction reading(database_, Transaction::Mode::read);
  const std::int64_t met = options_.uses_cohort ? speakers::voices_met(database_) : 0;
  if (met != voices_met_) {
    models_.reset();
    scorer_.emplace(options_.uses_cohort ? fit_for_met_voices(database_, system_) : system_,
                    options_.adapts ? graph::Feedback::gated : graph::Feedback::off,
                    *resources_.observer);
    models_.emplace(database_, *scorer_);
    voices_met_ = met;
    windows_met_.clear();
    if (const auto stored = database_.value<std::string>("SELECT windows_met FROM settings")) {
      const auto keys = graph::from_bytes<std::vector<std::string>>(database_.verified(*stored));
      windows_met_.insert(keys.begin(), keys.end());
    }
  }
  reading.commit();
  if (pass_) pass_->use(*scorer_, *models_, tally_, *resources_.observer);
}

const Goal& Judge::begin(Findings& findings) {
  batch_.reset();
  pass_.emplace(database_, system_.pipeline.search, system_key(), options_.adapts,
                options_.uses_cohort ? options_.batch.least_voices : 0, findings);
  load_cohort();
  judge_again();
  return pass_->goal();
}

void Judge::judge_again() {
  if (options_.uses_cohort) pass_->judge_again();
}

void Judge::take(std::vector<Arrival> arrivals) {
  const auto is_new = [&](const Arrival& arrival) {
    return options_.uses_cohort && arrival.window &&
           !windows_met_.contains(window_key(*arrival.recording, arrival.window->number)) &&
           !pass_->is_done(*arrival.recording, arrival.window->number);
  };
  for (std::span<Arrival> rest = arrivals; !rest.empty();) {
    if (!batch_) {
      const std::size_t known = std::ranges::find_if(rest, is_new) - rest.begin();
      pass_->take(rest.first(known));
      rest = rest.subspan(known);
      if (rest.empty()) break;
      // Every model is made again for each batch, which must not cost more than its trials.
      BatchOptions options = options_.batch;
      options.least_voices = std::max(options.least_voices, 2 * pass_->speakers());
      batch_.emplace(resources_.spill_folder, options);
    }
    const bool counts = is_new(rest.front());
    batch_->add(std::move(rest.front()), counts);
    rest = rest.subspan(1);
    if (batch_->is_complete()) judge_batch();
  }
}

void Judge::judge_batch() {
  if (batch_->voices() > 0) {
    // Each thread's heap keeps what it has freed, so a fit's memory would add to that of
    // extraction.
    malloc_trim(0);
    extend_cohort(database_, system_, batch_->sample(), batch_->voices(), [&] {
      database_.run(
          "UPDATE settings SET windows_met = ?",
          speakers::Bytes{speakers::Database::with_checksum(graph::to_bytes(batch_->windows()))});
    });
    malloc_trim(0);
    load_cohort();
    judge_again();
  }
  pass_->report_withheld();
  batch_->release([&](std::span<Arrival> arrivals) { pass_->take(arrivals); });
  batch_.reset();
}

void Judge::finish() {
  if (batch_) judge_batch();
  pass_->report_withheld();
  pass_.reset();
  trim_waiting(database_);
}

}  // namespace earmark::scan
