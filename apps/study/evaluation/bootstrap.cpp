#include "apps/study/evaluation/bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "graph/parallel.hpp"

namespace earmark::evaluation {
namespace {

// These bound a replicate's work, whatever the number of trials.
constexpr std::size_t max_groups = 256;
constexpr std::size_t max_bins = 2048;

/// Neighbouring steps pooled, each bin at the score of its first. Nothing is lost while a bin's
/// targets all precede its non-targets; past max_bins such runs, bins hold equal shares of trials.
std::vector<scoring::ScoreStep> score_bins(const std::vector<scoring::ScoreStep>& steps,
                                           const ErrorSums& sums) {
  const auto pool = [&](double least_share) {
    std::vector<scoring::ScoreStep> bins{steps.front()};
    for (const scoring::ScoreStep& step : std::span(steps).subspan(1)) {
      scoring::ScoreStep& bin = bins.back();
      const double share = bin.targets / sums.trials[1] + bin.nontargets / sums.trials[0];
      if (bin.score == -HUGE_VAL ||
          (step.targets > 0 && bin.nontargets > 0 && share >= least_share)) {
        bins.push_back(step);
      } else {
        bin.targets += step.targets;
        bin.nontargets += step.nontargets;
      }
    }
    return bins;
  };
  std::vector<scoring::ScoreStep> exact = pool(0);
  return exact.size() <= max_bins ? exact : pool(2.0 / max_bins);
}

/// What is drawn: one unit, or several dealt together at random when there are too many.
struct Group {
  ErrorSums sums;
  std::vector<std::uint32_t> counts;  ///< [bin][is_target]
};

std::vector<Group> deal_groups(std::span<const KeyedTrial> ascending,
                               std::span<const std::uint32_t> unit_of_model,
                               const std::vector<ErrorSums>& unit_sums,
                               std::vector<std::uint32_t> units,
                               const std::vector<scoring::ScoreStep>& bins,
                               std::mt19937_64& random) {
  std::vector<Group> groups(std::min(units.size(), max_groups),
                            {.counts = std::vector<std::uint32_t>(2 * bins.size())});
  std::vector<std::uint32_t> group_of_unit(unit_sums.size());
  for (std::size_t i = 0; i < units.size(); ++i) {
    std::swap(units[i], units[i + random() % (units.size() - i)]);
    group_of_unit[units[i]] = i % max_groups;
    groups[i % max_groups].sums.add(unit_sums[units[i]]);
  }
  std::size_t bin = 0;
  for (const KeyedTrial& trial : ascending) {
    if (bin + 1 < bins.size() && trial.score >= bins[bin + 1].score) ++bin;
    ++groups[group_of_unit[unit_of_model[trial.model]]].counts[2 * bin + trial.is_target];
  }
  return groups;
}

/// A draw without targets or without non-targets has no error rates, and is made again.
MetricValues draw_replicate(const std::vector<Group>& groups, std::vector<scoring::ScoreStep> bins,
                            const scoring::Costs& costs, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  ErrorSums sums;
  std::vector<std::uint32_t> counts;
  while (!sums.has_both_classes()) {
    sums = {};
    counts.assign(2 * bins.size(), 0);
    for (std::size_t draw = 0; draw < groups.size(); ++draw) {
      const Group& group = groups[random() % groups.size()];
      sums.add(group.sums);
      std::ranges::transform(counts, group.counts, counts.begin(), std::plus());
    }
  }
  for (std::size_t i = 0; i < bins.size(); ++i) {
    bins[i] = {bins[i].score, counts[2 * i + 1], counts[2 * i]};
  }
  return metrics_of(scoring::Tradeoff(std::move(bins)), sums, costs);
}

Interval middle_95_percent(const std::vector<MetricValues>& replicates, std::size_t metric) {
  std::vector<double> values(replicates.size());
  std::ranges::transform(replicates, values.begin(), [&](const auto& all) { return all[metric]; });
  std::ranges::sort(values);
  const std::size_t tail = values.size() / 40;
  return {values[tail], values[values.size() - 1 - tail]};
}

}  // namespace

Summary summarise(std::span<const KeyedTrial> ascending, const scoring::Tradeoff& tradeoff,
                  std::span<const std::uint32_t> unit_of_model, const scoring::Costs& costs,
                  const Resampling& resampling) {
  const double bayes_threshold = costs.bayes_threshold();
  std::vector<ErrorSums> unit_sums(unit_of_model.size());
  ErrorSums total;
  for (const KeyedTrial& trial : ascending) {
    unit_sums[unit_of_model[trial.model]].add(trial, bayes_threshold);
  }
  std::vector<std::uint32_t> units;
  for (std::uint32_t unit = 0; unit < unit_sums.size(); ++unit) {
    if (unit_sums[unit].trials[0] + unit_sums[unit].trials[1] > 0) units.push_back(unit);
    total.add(unit_sums[unit]);
  }
  Summary summary{.targets = static_cast<std::size_t>(total.trials[1]),
                  .nontargets = static_cast<std::size_t>(total.trials[0]),
                  .units = units.size(),
                  .best = tradeoff.min_dcf(costs),
                  .values = metrics_of(tradeoff, total, costs)};
  if (resampling.replicates == 0 || units.size() < min_resampled_units) return summary;

  std::mt19937_64 random(resampling.seed);
  const auto bins = score_bins(tradeoff.steps(), total);
  const auto groups = deal_groups(ascending, unit_of_model, unit_sums, units, bins, random);
  const std::uint64_t first_seed = random();
  std::vector<MetricValues> replicates(resampling.replicates);
  graph::for_each_block(replicates.size(), 50, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      replicates[i] = draw_replicate(groups, bins, costs, first_seed + i);
    }
  });
  // Whatever coarse bins add to a metric on the whole data is taken off its interval.
  const MetricValues binned = metrics_of(scoring::Tradeoff(bins), total, costs);
  summary.intervals.emplace();
  for (std::size_t metric = 0; metric < binned.size(); ++metric) {
    const double bias = binned[metric] - summary.values[metric];
    const auto [low, high] = middle_95_percent(replicates, metric);
    (*summary.intervals)[metric] = {std::max(low - bias, 0.0), std::max(high - bias, 0.0)};
  }
  return summary;
}

}  // namespace earmark::evaluation
