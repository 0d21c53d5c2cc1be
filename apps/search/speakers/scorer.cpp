#include "apps/search/speakers/scorer.hpp"

#include "nodes/vectors/comparison.hpp"

namespace earmark::speakers {
namespace {

std::size_t needed_column(const graph::TrialExecutor& executor, const std::string& name) {
  if (const auto column = executor.column(name)) return *column;
  graph::fail("the pipeline has no trial output named '{}'; add it to [output]", name);
}

}  // namespace

Scorer::Scorer(graph::System system, graph::Feedback feedback, graph::Observer& observer)
    : system_(std::move(system)),
      fingerprint_(system_.fingerprint()),
      resources_{.observer = &observer},
      steps_(segment_steps(system_, system_.pipeline.end_of(graph::Scope::segment), resources_)),
      executor_(system_, feedback, observer),
      score_(needed_column(executor_, "score")),
      chance_(needed_column(executor_, "chance")),
      decision_(executor_.column("decision")),
      familiar_(executor_.column("familiar")) {
  const auto& update = system_.pipeline.update;
  if (update && system_.pipeline.nodes[update->gate].type->spec.type == "gate.anchored") {
    up_to_gate_.emplace(system_, graph::Feedback::off, observer, update->gate);
  }
}

graph::Values Scorer::values_of(const graph::Snapshot& voiceprint) const {
  return graph::prepare(steps_, {.name = "its voiceprint", .snapshot = voiceprint});
}

void Scorer::enrol(graph::Model& model, const graph::Snapshot& voiceprint) const {
  enrol(model, 1, [&](std::size_t) { return voiceprint; });
}

void Scorer::enrol(graph::Model& model, std::size_t count,
                   const std::function<graph::Snapshot(std::size_t)>& voiceprint_of) const {
  std::vector<std::shared_ptr<const graph::Values>> segments(count);
  graph::for_each_block(count, 1, [&](std::size_t i, std::size_t) {
    segments[i] = std::make_shared<graph::Values>(values_of(voiceprint_of(i)));
  });
  model.state = executor_.enrol(model, segments);
}

TrialResult Scorer::result_of(const graph::Outcome& outcome) const {
  const std::vector<double>& row = outcome.row;
  return {row[score_], row[chance_],
          decision_ ? static_cast<scoring::Verdict>(row[*decision_]) : scoring::Verdict::unsure,
          !familiar_ || row[*familiar_] != 0, outcome.weight.value};
}

TrialResult Scorer::compare(const graph::Model& model, const graph::Values& speech) const {
  return result_of(executor_.score(graph::JoinedTrials::call_for(model), model.state, speech));
}

bool Scorer::is_many_people(const graph::Model& model, const graph::Values& speech) const {
  return up_to_gate_ &&
         up_to_gate_->score(graph::JoinedTrials::call_for(model), model.state, speech)
             .inputs.get<vectors::Comparison>("comparison")
             .is_many_people;
}

void Scorer::update(graph::Model& model, const graph::Values& speech, graph::Weight weight) const {
  executor_.update(graph::JoinedTrials::call_for(model), model.state, speech, weight);
}

}  // namespace earmark::speakers
