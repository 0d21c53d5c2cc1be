#include "apps/search/scan/scanner.hpp"

#include <malloc.h>

#include <atomic>

#include "apps/search/speakers/cohort.hpp"
#include "graph/flow.hpp"
#include "graph/hash.hpp"
#include "graph/training.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::scan {
namespace {

using speakers::Transaction;

/// In place of a cohort's id, for an archive whose conditions the system knows already.
const std::string no_cohort_needed = "none";
constexpr std::size_t least_voices_to_tell = 10;
/// About a tenth of voices seem unfamiliar even in the conditions that a system was made for.
constexpr double usual_unfamiliar_share = 0.25;

/// Asks of each voice against itself, so that the enrolled speakers have no say.
bool knows_conditions(const speakers::Scorer& scorer, const Opening& opening) {
  if (!scorer.system().pipeline.outputs.contains("familiar")) return false;
  const std::vector<std::string> audio_hashes = opening.sample();
  std::atomic<std::size_t> unfamiliar = 0;
  numeric::for_each_block(audio_hashes.size(), 1, [&](std::size_t i, std::size_t) {
    const graph::Snapshot voiceprint = opening.voiceprint_of(audio_hashes[i]);
    bool is_familiar = false;
    graph::failure_of([&] {
      graph::Model model;
      scorer.enrol(model, voiceprint);
      is_familiar = scorer.compare(model, scorer.values_of(voiceprint)).is_familiar;
    });
    if (!is_familiar) ++unfamiliar;
  });
  return static_cast<double>(unfamiliar) <=
         usual_unfamiliar_share * static_cast<double>(audio_hashes.size());
}

}  // namespace

bool Scanner::owns(const std::string& path) const {
  return speakers::is_file_of(database_.path(), path);
}

Scanner::Scanner(speakers::Database& database, graph::System system, ScanOptions options,
                 const graph::Resources& resources)
    : database_(database),
      system_(std::move(system)),
      options_(std::move(options)),
      resources_(resources),
      extractor_(system_, *resources.observer),
      walk_database_(database.path()) {
  speakers_to_seek(database);
  if (options_.false_alarm_rate)
    system_.pipeline.search.false_alarm_rate = *options_.false_alarm_rate;
  const bool fits = options_.fit != ScanOptions::Fit::never && graph::can_refit(system_.pipeline);
  const bool is_fitted = fits && use_stored_cohort();
  if (!is_fitted) use(system_, "");
  seeks_cohort_ = fits && (!is_fitted || options_.fit == ScanOptions::Fit::again);
}

void Scanner::use(graph::System system, const std::string& cohort) {
  models_.reset();
  scorer_.emplace(std::move(system),
                  options_.adapts ? graph::Feedback::gated : graph::Feedback::off,
                  *resources_.observer);
  models_.emplace(database_, *scorer_);
  system_key_ = graph::hash_of(system_.fingerprint(), cohort == no_cohort_needed ? "" : cohort,
                               system_.recording_fingerprint(), options_.keeps_prompts);
}

bool Scanner::use_stored_cohort() {
  Transaction transaction(database_, Transaction::Mode::write);
  const std::string cohort = cohort_id(database_);
  if (cohort.empty()) return false;
  std::optional<graph::System> fitted =
      cohort == no_cohort_needed ? system_ : stored_fit(database_, system_);
  if (!fitted) {
    fitted = speakers::fit_to(system_, cohort_voiceprints(database_));
    keep_fit(database_, system_, *fitted);
  }
  transaction.commit();
  use(std::move(*fitted), cohort);
  return true;
}

void Scanner::run(const std::vector<std::string>& paths, Findings& findings,
                  const audio::Walker::Admit& admit) {
  if (seeks_cohort_) {
    opening_.emplace(resources_.spill_folder);
  } else {
    start_pass(findings);
  }
  const ExtractionHooks hooks{
      .admit = [&](const std::string& path) { return !owns(path) && (!admit || admit(path)); },
      .first_needed = [&](const Recording& recording) -> std::optional<std::int64_t> {
        const std::lock_guard lock(walk_mutex_);
        return walk_ledger_ ? walk_ledger_->first_needed(recording) : 0;
      },
      .take =
          [&](std::vector<Arrival> arrivals) {
            const graph::Span span(*resources_.observer, "(search)");
            for (Arrival& arrival : arrivals) prompts_.sift(arrival);
            if (pass_) return pass_->take(arrivals);
            opening_->add(std::move(arrivals));
            if (opening_->is_complete()) start_pass(findings);
          },
      .should_stop = options_.should_stop};
  extract_voices(paths, extractor_, resources_, hooks);
  if (options_.should_stop() && !pass_) return;
  if (!pass_) start_pass(findings);

  updates_ += pass_->search().updates();
  met_unfamiliar_audio_ |= pass_->search().unfamiliar_share() > usual_unfamiliar_share;
  pass_.reset();
  walk_ledger_.reset();
}

void Scanner::fit_to(const Opening& opening) {
  const std::vector<std::string> audio_hashes = opening.sample();
  // Thresholds from labelled trials are sharper than any fit without labels, where they hold.
  if (options_.fit == ScanOptions::Fit::once && knows_conditions(*scorer_, opening)) {
    if (audio_hashes.size() >= least_voices_to_tell) settle(system_, {}, no_cohort_needed);
    return;
  }
  std::vector<graph::Snapshot> voiceprints;
  voiceprints.reserve(audio_hashes.size());
  for (const std::string& audio_hash : audio_hashes)
    voiceprints.push_back(opening.voiceprint_of(audio_hash));
  graph::System fitted;
  const graph::Failure failure =
      graph::failure_of([&] { fitted = speakers::fit_to(system_, voiceprints); });
  if (!failure) {
    settle(std::move(fitted), voiceprints, graph::hash_of(audio_hashes));
  } else if (!std::exchange(has_said_too_few_, true)) {
    resources_.observer->note("There is too little to fit the system to, so it is used as it is: " +
                              failure.message);
  }
}

void Scanner::settle(graph::System fitted, std::span<const graph::Snapshot> voiceprints,
                     const std::string& cohort) {
  seeks_cohort_ = false;
  Transaction transaction(database_, Transaction::Mode::write);
  // Another scan may have got there first.
  const bool is_first = options_.fit == ScanOptions::Fit::again || cohort_id(database_).empty();
  if (is_first) keep_cohort(database_, voiceprints, cohort);
  if (is_first && !voiceprints.empty()) keep_fit(database_, system_, fitted);
  transaction.commit();
  if (!is_first && use_stored_cohort()) return;
  use(std::move(fitted), cohort);
  resources_.observer->note(
      voiceprints.empty()
          ? "These recordings are like those that the system was calibrated on, so it needs no fit"
          : fmt::format("Fitted the system to these recordings from {} of their voices; {} keeps "
                        "that until --refit",
                        voiceprints.size(), database_.path().string()));
}

void Scanner::start_pass(Findings& findings) {
  if (opening_) {
    // Each thread's heap keeps what it has freed, so a fit's memory would add to that of hearing.
    malloc_trim(0);
    fit_to(*opening_);
    malloc_trim(0);
  }
  pass_.emplace(database_, *scorer_, *models_, system_key_, findings, *resources_.observer);
  {
    const std::lock_guard lock(walk_mutex_);
    walk_ledger_.emplace(walk_database_, pass_->goal());
  }
  if (opening_) opening_->release([&](std::span<Arrival> arrivals) { pass_->take(arrivals); });
  opening_.reset();
}

}  // namespace earmark::scan
