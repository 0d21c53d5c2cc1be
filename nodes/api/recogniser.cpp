#include "nodes/api/recogniser.hpp"

#include <cmath>
#include <map>
#include <mutex>

#include "graph/checksum.hpp"
#include "graph/segment_chain.hpp"
#include "graph/trial_plan.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::api {
namespace {

constexpr graph::ChecksummedFormat speaker_format{"speaker", 1};

std::vector<std::size_t> nodes_of_a_match(const graph::Pipeline& pipeline) {
  std::vector<std::size_t> nodes;
  for (const char* name : {"score", "decision"}) {
    const auto found = pipeline.outputs.find(name);
    if (found == pipeline.outputs.end()) break;
    if (pipeline.nodes[found->second].scope() != graph::Scope::trial) break;
    nodes.push_back(found->second);
  }
  if (nodes.empty()) graph::fail("the pipeline has no trial output named 'score'");
  return nodes;
}

}  // namespace

struct Recogniser::Engine {
  explicit Engine(graph::System loaded)
      : system(std::move(loaded)),
        fingerprint(system.fingerprint()),
        wanted(nodes_of_a_match(system.pipeline)),
        chain(system, system.pipeline.end_of(graph::Scope::segment), resources) {}

  /// Made when first needed, since a system that cannot adapt can still score.
  const graph::TrialPlan& plan(graph::Feedback feedback) const {
    const std::lock_guard lock(mutex);
    return plans.try_emplace(feedback, system, feedback, wanted, *resources.observer).first->second;
  }

  void require_own(const std::string& maker, std::string_view thing) const {
    if (maker == fingerprint) return;
    graph::fail("the {} was made by another system; make it again from its audio", thing);
  }

  Match run_trial(graph::Feedback feedback, graph::Model& model,
                  const graph::Values& values) const {
    const graph::TrialPlan& trial_plan = plan(feedback);
    const graph::Segment segment{"samples"};
    const graph::Call call{.segment = &segment, .model = &model};
    graph::Values trial;
    trial_plan.score(call, model.state, values, trial);
    const auto number = [&](std::size_t node) {
      return system.pipeline.nodes[node].type->output->to_number(trial[node].get());
    };
    Match match{number(wanted[0])};
    if (!std::isfinite(match.score)) graph::fail("the trial gave no finite score");
    if (wanted.size() > 1) match.decision = static_cast<scoring::Verdict>(number(wanted[1]));
    if (trial_plan.updates() && trial_plan.weight(trial) > 0) {
      match.weight = trial_plan.weight(trial);
      trial_plan.update(call, model.state, values, match.weight);
    }
    return match;
  }

  graph::System system;
  std::string fingerprint;
  std::vector<std::size_t> wanted;
  graph::Resources resources;
  graph::SegmentChain chain;
  mutable std::mutex mutex;
  mutable std::map<graph::Feedback, graph::TrialPlan> plans;
};

Recogniser::Recogniser(graph::System system)
    : engine_(std::make_shared<Engine>(std::move(system))) {}

Utterance Recogniser::prepare(audio::Waveform audio) const {
  const audio::Source source{.path = "samples",
                             .samples = std::make_shared<audio::Waveform>(std::move(audio))};
  Utterance utterance;
  utterance.system_ = engine_->fingerprint;
  utterance.values_ =
      std::make_shared<graph::Values>(engine_->chain.prepare({source.path, source}));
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
  speaker.model_.state = engine_->plan(graph::Feedback::off).enrol(speaker.model_, segments);
  return speaker;
}

Match Recogniser::score(const Speaker& speaker, const Utterance& utterance) const {
  engine_->require_own(speaker.system_, "speaker");
  engine_->require_own(utterance.system_, "utterance");
  graph::Model model = speaker.model_;
  return engine_->run_trial(graph::Feedback::off, model, *utterance.values_);
}

Match Recogniser::adapt(Speaker& speaker, const Utterance& utterance) const {
  engine_->require_own(speaker.system_, "speaker");
  engine_->require_own(utterance.system_, "utterance");
  return engine_->run_trial(graph::Feedback::gated, speaker.model_, *utterance.values_);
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
