#include "apps/study/evaluation/evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/parallel.hpp"

namespace earmark::evaluation {
namespace {

/// Halves are sorted side by side. The order of ties does not depend on the number of threads.
void sort_by_score(std::span<KeyedTrial> trials) {
  if (trials.size() < 200'000) {
    std::ranges::sort(trials, {}, &KeyedTrial::score);
    return;
  }
  const std::size_t half = trials.size() / 2;
  std::ranges::nth_element(trials, trials.begin() + static_cast<std::ptrdiff_t>(half), {},
                           &KeyedTrial::score);
  graph::for_each_job(
      2, [&](std::size_t i) { sort_by_score(i == 0 ? trials.first(half) : trials.subspan(half)); });
}

scoring::Tradeoff tradeoff_of(std::span<const KeyedTrial> ascending) {
  std::vector<scoring::ScoreStep> steps;
  for (const KeyedTrial& trial : ascending)
    scoring::add_to_steps(steps, trial.score, trial.is_target);
  return scoring::Tradeoff(std::move(steps));
}

/// Keeps a point when a rate has moved by 1% of its distance from 0 or 1, and the point before it
/// when that one's own step is as large, so that corners stay corners.
std::vector<DetPoint> thinned_det(const scoring::Tradeoff& tradeoff) {
  const auto differ = [](DetPoint a, DetPoint b) {
    const auto moved = [](double from, double to) {
      return std::abs(to - from) > 0.01 * std::min(from, 1 - from);
    };
    return moved(a.miss_rate, b.miss_rate) || moved(a.false_alarm_rate, b.false_alarm_rate);
  };
  DetPoint previous{0, 1};
  std::vector<DetPoint> points{previous};
  tradeoff.for_each_threshold([&](std::size_t, double miss_rate, double false_alarm_rate) {
    const DetPoint point{false_alarm_rate, miss_rate};
    if (differ(previous, point)) points.push_back(previous);
    if (differ(points.back(), point)) points.push_back(point);
    previous = point;
  });
  points.push_back(previous);
  return points;
}

ScoreDensities densities_of(std::span<const KeyedTrial> ascending, const Summary& summary) {
  constexpr int bins = 60;
  const std::span scored(std::ranges::upper_bound(ascending, -HUGE_VAL, {}, &KeyedTrial::score),
                         ascending.end());
  if (scored.empty()) return {};
  const std::size_t outliers = std::min(summary.targets, summary.nontargets) / 500;
  const std::size_t cut = std::min(outliers, (scored.size() - 1) / 2);
  const double lowest = scored[cut].score;
  const double highest = scored[scored.size() - 1 - cut].score;
  const double width = highest / bins - lowest / bins;
  ScoreDensities densities{lowest, std::isnormal(width) ? width : 1.0 / bins,
                           std::vector<double>(bins), std::vector<double>(bins)};
  for (const KeyedTrial& trial : scored) {
    if (trial.score < lowest || trial.score > highest) continue;
    const double bin = std::min((trial.score - lowest) / densities.bin_width, bins - 1.0);
    (trial.is_target ? densities.targets : densities.nontargets)[static_cast<std::size_t>(bin)] +=
        1 / densities.bin_width / (trial.is_target ? summary.targets : summary.nontargets);
  }
  return densities;
}

}  // namespace

Evaluation evaluate(std::string label, KeyedRun run, const scoring::Costs& costs,
                    const Resampling& resampling) {
  Evaluation result{.label = std::move(label), .costs = costs, .resampling = resampling};
  if (run.is_adapted) result.updates = count_updates(run);
  std::vector<KeyedTrial> trials = std::exchange(run.trials, {});
  const std::vector<lists::Gender> genders = std::exchange(run.genders, {});
  std::vector<std::uint32_t> units = std::exchange(run.speakers, {});
  result.run = std::move(run);
  if (!resampling.by_speaker) std::iota(units.begin(), units.end(), 0);

  sort_by_score(trials);
  {
    const scoring::Tradeoff tradeoff = tradeoff_of(trials);
    result.all = summarise(trials, tradeoff, units, costs, resampling);
    result.det = thinned_det(tradeoff);
  }
  result.densities = densities_of(trials, result.all);

  for (const auto gender : {lists::Gender::female, lists::Gender::male}) {
    std::vector<KeyedTrial> own;
    std::ranges::copy_if(trials, std::back_inserter(own),
                         [&](const KeyedTrial& trial) { return genders[trial.model] == gender; });
    const auto targets = std::ranges::count(own, true, &KeyedTrial::is_target);
    if (targets == 0 || targets == std::ssize(own)) continue;
    result.by_gender.emplace_back(gender,
                                  summarise(own, tradeoff_of(own), units, costs, resampling));
  }
  return result;
}

std::vector<std::string> caveats_of(const Evaluation& evaluation) {
  const KeyedRun& run = evaluation.run;
  std::vector<std::string> caveats;
  const auto add = [&](const lists::TrialTally& tally, std::string_view what) {
    if (tally.count == 0) return;
    caveats.push_back(fmt::format("{}: {} {} {}{}{}", evaluation.label, tally.count,
                                  tally.count == 1 ? "trial" : "trials", what,
                                  tally.first.empty() ? "" : "; the first is ", tally.first));
  };
  add({run.failed}, "failed, counted as rejected");
  add({run.unsure}, "decided 'unsure', counted as rejected in the decisions' rates");
  add(run.trials_without_key, "not in the key, left out");
  add(run.keys_without_trial, "of the key without a score, left out");
  add(run.repeated_trials, "repeated, counted each time");
  return caveats;
}

}  // namespace earmark::evaluation
