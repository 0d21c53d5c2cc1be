#include "nodes/api/recogniser.hpp"

#include <cmath>
#include <map>
#include <mutex>

#include "graph/checksum.hpp"
#include "graph/segment_chain.hpp"
#include "graph/trial_executor.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::api {
namespace {

constexpr graph::ChecksummedFormat speaker_format{"speaker", 1};

}  // namespace

struct Recogniser::Engine {
  explicit Engine(graph::System loaded)
      : system(std::move(loaded)),
        fingerprint(system.fingerprint()),
        steps(segment_steps(system, system.pipeline.end_of(graph::Scope::segment), resources)),
        unadapted(system, graph::Feedback::off, *resources.observer),
        score_column(unadapted.column("score")),
        decision_column(unadapted.column("decision")) {
    if (!score_column) graph::fail("the pipeline has no trial output named 'score'");
  }

  /// Made when first needed, since a system that cannot adapt can still score.
  const graph::TrialExecutor& adapting() const {
    const std::lock_guard lock(mutex);
    if (!gated) gated.emplace(system, graph::Feedback::gated, *resources.observer);
    return *gated;
  }

  void require_own(const std::string& maker, std::string_view thing) const {
    if (maker == fingerprint) return;
    graph::fail("the {} was made by another system; make it again from its audio", thing);
  }

  Match run_trial(const graph::TrialExecutor& executor, graph::Model& model,
                  const graph::Values& values) const {
    const graph::Segment segment{"samples"};
    const graph::Call call{.segment = &segment, .model = &model};
    graph::Outcome outcome = executor.score(call, model.state, values);
    executor.adapt(call, model.state, values, outcome);
    return {outcome.row[*score_column],
            decision_column ? static_cast<scoring::Verdict>(outcome.row[*decision_column])
                            : scoring::Verdict::unsure,
            outcome.weight.value};
  }

  graph::System system;
  std::string fingerprint;
  graph::Resources resources;
  std::vector<graph::Step> steps;
  graph::TrialExecutor unadapted;
  std::optional<std::size_t> score_column;
  std::optional<std::size_t> decision_column;
  mutable std::mutex mutex;
  mutable std::optional<graph::TrialExecutor> gated;
};

Recogniser::Recogniser(graph::System system)
    : engine_(std::make_shared<Engine>(std::move(system))) {}

Utterance Recogniser::prepare(audio::Waveform audio) const {
  const audio::Source source{.path = "samples",
                             .samples = std::make_shared<audio::Waveform>(std::move(audio))};
  Utterance utterance;
  utterance.system_ = engine_->fingerprint;
  utterance.values_ =
      std::make_shared<graph::Values>(graph::prepare(engine_->steps, {source.path, source}));
  return utterance;
}

Speaker Recogniser::enrol(std::span<const Utterance> utterances, graph::Labels labels) const {
  if (utterances.empty()) graph::fail("a speaker is enrolled from at least one utterance");
  std::vector<std::shared_ptr<const graph::Values>> segments;
  for (const Utterance& utterance : utterances) {
    engine_->require_own(utterance.system_, "utterance");
    segments.push_back(utterance.values_);
  }
  Speaker speaker;
  speaker.system_ = engine_->fingerprint;
  speaker.model_ = {"speaker", std::move(labels)};
  speaker.model_.state = engine_->unadapted.enrol(speaker.model_, segments);
  return speaker;
}

Match Recogniser::score(const Speaker& speaker, const Utterance& utterance) const {
  engine_->require_own(speaker.system_, "speaker");
  engine_->require_own(utterance.system_, "utterance");
  graph::Model model = speaker.model_;
  return engine_->run_trial(engine_->unadapted, model, *utterance.values_);
}

Match Recogniser::adapt(Speaker& speaker, const Utterance& utterance) const {
  engine_->require_own(speaker.system_, "speaker");
  engine_->require_own(utterance.system_, "utterance");
  return engine_->run_trial(engine_->adapting(), speaker.model_, *utterance.values_);
}

std::string Recogniser::save(const Speaker& speaker) const {
  engine_->require_own(speaker.system_, "speaker");
  return speaker_format.wrap(
      graph::to_bytes(speaker.system_, speaker.model_.labels,
                      graph::values_to_bytes(engine_->system.pipeline, speaker.model_.state)));
}

Speaker Recogniser::load(std::string_view bytes) const {
  Speaker speaker;
  speaker.model_.name = "speaker";
  std::string state;
  graph::ByteReader(speaker_format.unwrap(bytes, "the speaker"))(speaker.system_,
                                                                 speaker.model_.labels, state);
  engine_->require_own(speaker.system_, "speaker");
  speaker.model_.state = graph::values_from_bytes(engine_->system.pipeline, state);
  return speaker;
}

}  // namespace earmark::api
