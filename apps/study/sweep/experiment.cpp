#include "apps/study/sweep/experiment.hpp"

#include <cmath>

#include "graph/error.hpp"
#include "graph/run.hpp"

namespace earmark::study {
namespace {

using evaluation::KeyedTrial;

void add_figure(Figures& row, std::string_view name, double value) {
  const auto found = std::ranges::find(row, name, &Figure::name);
  (found == row.end() ? row.emplace_back(Figure{std::string(name)}) : *found).moments.add(value);
}

void add_detection(Figures& row, std::span<const KeyedTrial> trials, const scoring::Costs& costs) {
  std::array<std::vector<double>, 2> scores;
  std::array<evaluation::ScoreMoments, 2> moments;
  for (const KeyedTrial& trial : trials) {
    scores[trial.is_target].push_back(trial.score);
    if (std::isfinite(trial.score)) moments[trial.is_target].add(trial.score);
  }
  if (scores[0].empty() || scores[1].empty()) {
    graph::fail("the tested trials are {} targets and {} non-targets; error rates need both",
                scores[1].size(), scores[0].size());
  }
  const scoring::Tradeoff tradeoff(scores[1], scores[0]);
  add_figure(row, "min_dcf", tradeoff.min_dcf(costs).dcf);
  add_figure(row, "eer", tradeoff.eer());
  add_figure(row, "target_score", moments[1].mean);
  add_figure(row, "nontarget_score", moments[0].mean);
}

double score_at(const graph::Results& results, std::size_t trial) {
  return results.failures[trial] ? -HUGE_VAL : results.row(trial)[results.column("score").value()];
}

/// The offline protocol as one job for the oracle gate: each model meets its second half, then an
/// update marked as a target, then its second half again, and so on.
struct OfflineJob {
  struct Test {
    std::size_t trial = 0;
    bool is_target = false;
  };

  void add_model(std::span<const graph::Trial> own, const OfflinePlan& plan) {
    const auto append = [&](const graph::Trial& trial, bool updates) {
      job.trials.push_back({trial.model, trial.segment, updates});
    };
    for (std::size_t step = 0; step < tests_by_step.size(); ++step) {
      if (step > 0) append(own[plan.updates[step - 1]], true);
      for (const graph::Trial& trial : own.subspan(plan.first_test)) {
        tests_by_step[step].push_back({job.trials.size(), trial.is_target == true});
        append(trial, false);
      }
    }
    ++models;
  }

  graph::Job job;
  std::vector<std::vector<Test>> tests_by_step;
  std::size_t models = 0;
};

}  // namespace

Experiment::Experiment(lists::TrialJob trials, const Design& design,
                       const graph::Resources& resources)
    : trials_(std::move(trials)),
      design_(design),
      observer_(*resources.observer),
      prepared_(resources.spill_folder),
      resources_(resources) {
  resources_.observer = &observer_;
  if (resources_.cache != nullptr) return;
  resources_.cache = &prepared_;
  std::vector<graph::Segment>& segments = trials_.job.segments;
  for (std::size_t i = 0; i < segments.size(); ++i) segments[i].identity = std::to_string(i);
}

std::vector<Figures> Experiment::measure(const graph::System& system) {
  std::vector<Figures> rows(design_.offline ? design_.offline_updates + 1 : 1);
  const Baseline baseline = design_.offline ? baseline_of(system) : Baseline();
  for (std::size_t seed = design_.seeds == 0 ? 0 : 1; seed <= design_.seeds; ++seed) {
    lists::TrialJob ordered = trials_;
    if (seed > 0) shuffle_trials(ordered, seed);
    if (design_.offline) {
      add_offline(system, ordered.job, baseline, rows);
    } else {
      add_online(system, ordered.job, rows.front());
    }
  }
  return rows;
}

graph::Results Experiment::run(const graph::System& system, graph::Job job,
                               graph::Feedback feedback) {
  if (feedback != graph::Feedback::oracle) {
    for (graph::Trial& trial : job.trials) trial.is_target.reset();
  }
  return graph::run(system, job, {feedback}, resources_);
}

Experiment::Baseline Experiment::baseline_of(const graph::System& system) {
  const std::vector<graph::Trial>& trials = trials_.job.trials;
  const graph::Results results = run(system, trials_.job, graph::Feedback::off);
  Baseline baseline;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    baseline[{trials[i].model, trials[i].segment}] = score_at(results, i);
  }
  return baseline;
}

void Experiment::add_online(const graph::System& system, const graph::Job& job, Figures& row) {
  const graph::Results results = run(system, job, design_.feedback);
  const bool adapted = design_.feedback != graph::Feedback::off;
  evaluation::KeyedRun keyed{.genders = trials_.listed.genders};
  for (std::size_t i = 0; i < job.trials.size(); ++i) {
    const graph::Trial& trial = job.trials[i];
    if (!trial.is_target) continue;
    const double weight = adapted && !results.failures[i] ? results.row(i).back() : 0;
    keyed.trials.push_back({score_at(results, i), static_cast<std::uint32_t>(trial.model),
                            static_cast<float>(weight), *trial.is_target});
  }
  add_detection(row, keyed.trials, design_.costs);
  if (!adapted) return;
  const evaluation::UpdateCounts counts = count_updates(keyed);
  add_figure(row, "missed_adaptation_rate", counts.missed_rate());
  add_figure(row, "false_adaptation_rate", counts.false_rate());
}

void Experiment::add_offline(const graph::System& system, const graph::Job& job,
                             const Baseline& baseline, std::vector<Figures>& rows) {
  std::vector<std::vector<graph::Trial>> by_model(job.models.size());
  for (const graph::Trial& trial : job.trials) {
    if (trial.is_target) by_model[index(trial.model)].push_back(trial);
  }
  OfflineJob offline{.job = {job.segments, job.models}};
  offline.tests_by_step.resize(rows.size());
  for (const std::vector<graph::Trial>& own : by_model) {
    std::vector<OfflineTrial> scored(own.size());
    std::ranges::transform(own, scored.begin(), [&](const graph::Trial& trial) {
      return OfflineTrial{trial.is_target == true, baseline.at({trial.model, trial.segment})};
    });
    const auto plan = plan_offline(scored, design_.offline.value(), design_.offline_updates);
    if (plan) offline.add_model(own, *plan);
  }
  if (offline.models == 0) {
    graph::fail("no model has {} {} trials in the first half of its list; ask for fewer updates",
                design_.offline_updates,
                design_.offline == Donors::oracle ? "target" : "non-target");
  }

  const graph::Results results = run(system, std::move(offline.job), graph::Feedback::oracle);
  for (std::size_t step = 0; step < rows.size(); ++step) {
    std::vector<KeyedTrial> tested;
    for (const OfflineJob::Test& test : offline.tests_by_step[step]) {
      tested.push_back({.score = score_at(results, test.trial), .is_target = test.is_target});
    }
    add_detection(rows[step], tested, design_.costs);
    add_figure(rows[step], "models", static_cast<double>(offline.models));
  }
}

}  // namespace earmark::study
