#include <algorithm>

#include "graph/once_observer.hpp"
#include "graph/run.hpp"
#include "graph/training.hpp"

namespace earmark::graph {
namespace {

std::vector<DevelopmentTrial> run_up_to(const System& system, std::size_t node, Job job,
                                        Feedback feedback, const Labels& labels,
                                        const Resources& resources) {
  for (std::size_t i = 0; i < job.segments.size(); ++i) {
    Segment& segment = job.segments[i];
    segment.labels.insert(labels.begin(), labels.end());
    if (dynamic_cast<TemporaryCache*>(resources.cache) != nullptr) {
      segment.identity = std::to_string(i);
    }
  }
  std::vector<Inputs> inputs(job.trials.size());
  RunOptions options{.feedback = feedback, .inputs_of_node = node};
  options.on_inputs = [&](std::size_t trial, Inputs given) { inputs[trial] = std::move(given); };
  // That a distorted segment fails says nothing about the user's file.
  Resources given = resources;
  if (!labels.empty()) given.observer = &no_observer();
  const Results results = run(system, job, options, given);

  std::vector<DevelopmentTrial> trials;
  for (std::size_t i = 0; i < job.trials.size(); ++i) {
    const Trial& trial = job.trials[i];
    if (results.failures[i] || !trial.is_target) continue;
    trials.push_back({trial.model, trial.segment, *trial.is_target, std::move(inputs[i])});
  }
  const std::size_t targets = std::ranges::count(trials, true, &DevelopmentTrial::is_target);
  if (targets == 0 || targets == trials.size()) {
    fail("it needs both kinds of trial, and got {} targets and {} non-targets", targets,
         trials.size() - targets);
  }
  return trials;
}

}  // namespace

System calibrate(System system, const Job& development, const Resources& resources) {
  OnceObserver observer(*resources.observer);
  TemporaryCache prepared(resources.spill_folder);
  Resources shared = resources;
  shared.observer = &observer;
  if (shared.cache == nullptr) shared.cache = &prepared;
  bool any = false;
  for (std::size_t position = 0; position < system.pipeline.nodes.size(); ++position) {
    const Node& node = system.pipeline.nodes[position];
    if (!node.type->calibrate) continue;
    any = true;
    const Development trials{[&](Feedback feedback, const Labels& labels) {
                               return run_up_to(system, position, development, feedback, labels,
                                                shared);
                             },
                             &observer};
    const Failure failure =
        failure_of([&] { system.set_part(node, node.type->calibrate(node.settings, trials)); });
    if (failure) fail("node '{}' cannot be calibrated: {}", node.name, failure.message);
  }
  if (!any) fail("none of this system's nodes has anything to calibrate");
  return system;
}

}  // namespace earmark::graph
