#include "apps/search/speakers/verifier.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "graph/pipeline_text.hpp"

namespace earmark::speakers {
namespace {

/// That of the node that decides, or where it has a threshold instead, that of a search.
double decision_rate(const graph::Pipeline& pipeline) {
  if (const auto output = pipeline.outputs.find("decision"); output != pipeline.outputs.end()) {
    const graph::Settings settings = with_defaults(pipeline).nodes[output->second].settings;
    const auto rate = settings.find("false_alarm_rate");
    if (rate != settings.end() && std::holds_alternative<double>(rate->second)) {
      return std::get<double>(rate->second);
    }
  }
  return pipeline.search.false_alarm_rate;
}

}  // namespace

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
  std::vector<Sample*> voices;
  std::vector<std::size_t> firsts{0};
  for (Sample& sample : samples) {
    if (sample.voices.empty()) voices.push_back(&sample);
    for (Sample& voice : sample.voices) voices.push_back(&voice);
    firsts.push_back(voices.size());
  }
  std::vector<graph::Values> speech(voices.size());
  graph::for_each_block(voices.size(), 1, [&](std::size_t i, std::size_t) {
    Sample& voice = *voices[i];
    if (voice.failure) return;
    voice.failure = graph::failure_of([&] { speech[i] = scorer_.values_of(voice.voiceprint); });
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
    Verification& result = results[i];
    std::size_t best = firsts[i];
    for (std::size_t v = firsts[i]; v < firsts[i + 1]; ++v) {
      const auto& trial = trials.results_of(v, models_.models(), {})[0];
      if (trial.failure) voices[v]->failure = trial.failure;
      if (!trial.outcome) continue;
      const TrialResult found = scorer_.result_of(*trial.outcome);
      const auto rank = [](const TrialResult& of) { return std::pair(of.chance, -of.score); };
      if (!voices[best]->failure && v != best && rank(result.trial) <= rank(found)) continue;
      result.trial = found;
      best = v;
    }
    result.sample = sample_of_voice(samples[i], *voices[best]);
    if (result.sample.failure) continue;
    decide(result, firsts[i + 1] - firsts[i]);
    learn(result, speech[best]);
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

void Verifier::decide(Verification& result, std::size_t voices) const {
  using scoring::Verdict;
  TrialResult& trial = result.trial;
  const Verdict otherwise = trial.is_familiar ? Verdict::no_match : Verdict::unsure;
  if (voices > 1) {
    trial.chance = std::min(trial.chance * static_cast<double>(voices), 1.0);
    const double rate = decision_rate(scorer_.system().pipeline);
    if (trial.chance > rate && trial.decision == Verdict::match) trial.decision = otherwise;
    if (trial.chance > rate) trial.weight = 0;
    result.sample.remarks.push_back(
        fmt::format("holds {} voices; the result is for the likeliest, voice {}, which has {}",
                    voices, result.sample.voice, described(result.sample.origin.turns)));
  }
  if (const auto rate = options_.false_alarm_rate) {
    trial.decision = trial.chance <= *rate ? Verdict::match : otherwise;
  }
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
