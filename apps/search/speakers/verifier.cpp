#include "apps/search/speakers/verifier.hpp"

#include "apps/search/speakers/cohort.hpp"

namespace earmark::speakers {

Verifier::Verifier(Database& database, const graph::System& system, const std::string& name,
                   VerifyOptions options, const graph::Resources& resources)
    : database_(database),
      name_(database.speaker(name).name),
      options_(options),
      resources_(resources),
      extractor_(system, *resources.observer),
      scorer_(stored_fit(database, system).value_or(system), options.feedback,
              *resources.observer) {}

void Verifier::verify(const Excerpts& excerpts,
                      const std::function<void(std::span<const Verification>)>& report) {
  extract_samples(excerpts, extractor_, resources_, [&](std::vector<Sample> samples) {
    const std::vector<Verification> results = judge(std::move(samples));
    for (const Verification& result : results) {
      const Sample& sample = result.sample;
      for (const std::string& remark : sample.remarks) {
        resources_.observer->note(graph::about(sample.origin.path, remark));
      }
      if (sample.failure) resources_.observer->failure(sample.origin.path, sample.failure.message);
    }
    report(results);
  });
}

void Verifier::load_model() {
  const Speaker speaker = database_.speaker(name_);
  models_.load({&speaker, 1});
}

std::vector<Verification> Verifier::judge(std::vector<Sample> samples) {
  std::vector<Verification> results(samples.size());
  std::vector<graph::Values> speech(samples.size());
  graph::for_each_block(samples.size(), 1, [&](std::size_t i, std::size_t) {
    Sample& sample = results[i].sample = std::move(samples[i]);
    if (sample.failure) return;
    sample.failure = graph::failure_of([&] { speech[i] = scorer_.values_of(sample.voiceprint); });
  });
  Transaction reading(database_, Transaction::Mode::read);
  load_model();
  reading.commit();

  graph::JoinedTrials trials(scorer_.executor(), speech);
  std::optional<Transaction> writing;
  if (scorer_.adapts()) {
    writing.emplace(database_, Transaction::Mode::write);
    load_model();
  } else {
    trials.score_ahead(models_.models(), {});
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    decide(results[i], trials.results_of(i, models_.models(), {})[0]);
    learn(results[i], speech[i]);
  }
  if (writing) {
    models_.save();
    writing->commit();
  } else if (models_.has_unsaved()) {
    // Saving only spares the next command a replay, so a file that cannot be written is no fault.
    graph::failure_of([&] { models_.save(); });
  }
  return results;
}

void Verifier::decide(Verification& result, const graph::JoinedTrials::Result& trial) const {
  if (trial.failure) result.sample.failure = trial.failure;
  if (!trial.outcome) return;
  result.trial = scorer_.result_of(*trial.outcome);
  if (!options_.false_alarm_rate) return;
  using scoring::Verdict;
  result.trial.decision = result.trial.chance <= *options_.false_alarm_rate ? Verdict::match
                          : result.trial.is_familiar                        ? Verdict::no_match
                                                                            : Verdict::unsure;
}

void Verifier::learn(Verification& result, const graph::Values& speech) {
  Profile& profile = models_.profiles()[0];
  const Sample& sample = result.sample;
  TrialResult& trial = result.trial;
  if (!(trial.weight > 0)) return;
  result.update = models_.learn(profile,
                                {JournalEntry::Kind::update, sample.origin, sample.speech_s,
                                 trial.score, trial.chance, trial.weight},
                                sample.voiceprint, speech);
  if (!result.update) trial.weight = 0;
}

}  // namespace earmark::speakers
