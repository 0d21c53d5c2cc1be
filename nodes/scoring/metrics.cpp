#include "nodes/scoring/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

namespace earmark::scoring {
namespace {

std::vector<ScoreStep> steps_of(std::span<const double> targets,
                                std::span<const double> nontargets) {
  std::vector<std::pair<double, bool>> trials;
  trials.reserve(targets.size() + nontargets.size());
  for (const double score : targets) trials.emplace_back(score, true);
  for (const double score : nontargets) trials.emplace_back(score, false);
  if (std::ranges::any_of(trials, [](const auto& trial) { return std::isnan(trial.first); })) {
    throw std::runtime_error("a score is not a number");
  }
  std::ranges::sort(trials);
  std::vector<ScoreStep> steps;
  for (const auto& [score, is_target] : trials) add_to_steps(steps, score, is_target);
  return steps;
}

double mean_log_loss(std::span<const double> scores, bool is_target) {
  const auto add = [&](double sum, double score) { return sum + log_loss_bits(score, is_target); };
  return std::accumulate(scores.begin(), scores.end(), 0.0, add) / scores.size();
}

}  // namespace

double Costs::dcf(double miss_rate, double false_alarm_rate) const {
  return miss * target_prior * miss_rate + false_alarm * (1 - target_prior) * false_alarm_rate;
}

double Costs::default_dcf() const { return std::min(dcf(1, 0), dcf(0, 1)); }

double Costs::bayes_threshold() const { return std::log(dcf(0, 1) / dcf(1, 0)); }

void add_to_steps(std::vector<ScoreStep>& steps, double score, bool is_target) {
  if (steps.empty() || steps.back().score != score) steps.push_back({score});
  ++(is_target ? steps.back().targets : steps.back().nontargets);
}

Tradeoff::Tradeoff(std::span<const double> targets, std::span<const double> nontargets)
    : Tradeoff(steps_of(targets, nontargets)) {}

Tradeoff::Tradeoff(std::vector<ScoreStep> ascending) : steps_(std::move(ascending)) {
  for (const ScoreStep& step : steps_) {
    targets_ += step.targets;
    nontargets_ += step.nontargets;
  }
  if (targets_ == 0 || nontargets_ == 0) {
    throw std::runtime_error(
        fmt::format("{} target and {} non-target trials; error rates need some of each", targets_,
                    nontargets_));
  }
  first_scored_ = steps_.front().score == -HUGE_VAL ? 1 : 0;
}

OperatingPoint Tradeoff::min_dcf(const Costs& costs) const {
  OperatingPoint best{.dcf = HUGE_VAL};
  std::size_t lowest = 0;
  for_each_threshold([&](std::size_t step, double miss_rate, double false_alarm_rate) {
    const double dcf = costs.dcf(miss_rate, false_alarm_rate);
    if (dcf >= best.dcf) return;
    best = {dcf, 0, miss_rate, false_alarm_rate};
    lowest = step;
  });
  if (lowest == first_scored_) {
    best.threshold = lowest < steps_.size() ? steps_[lowest].score : 0;
  } else {
    const double rejected = steps_[lowest - 1].score;
    const double accepted = lowest < steps_.size() ? steps_[lowest].score : rejected;
    best.threshold =
        std::max(std::midpoint(rejected, accepted), std::nextafter(rejected, HUGE_VAL));
  }
  return best;
}

double Tradeoff::eer() const {
  std::uint64_t misses = 0;
  std::uint64_t false_alarms = nontargets_;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const std::uint64_t covering = (false_alarms * targets_ + nontargets_ - 1) / nontargets_;
    const std::uint64_t errors = std::max(misses, covering);
    misses += steps_[i].targets;
    if (i >= first_scored_ && errors < misses) return static_cast<double>(errors) / targets_;
    false_alarms -= steps_[i].nontargets;
  }
  return 1;
}

double Tradeoff::min_cllr() const {
  struct Pool {
    double targets = 0;  ///< Shares of each class.
    double nontargets = 0;
  };
  std::vector<Pool> pools;
  double bits = 0;
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    Pool pool{static_cast<double>(steps_[i].targets) / targets_,
              static_cast<double>(steps_[i].nontargets) / nontargets_};
    if (i < first_scored_) {
      bits += pool.targets + pool.nontargets;
      continue;
    }
    while (!pools.empty() &&
           pools.back().targets * pool.nontargets >= pool.targets * pools.back().nontargets) {
      pool = {pool.targets + pools.back().targets, pool.nontargets + pools.back().nontargets};
      pools.pop_back();
    }
    pools.push_back(pool);
  }
  for (const Pool& pool : pools) {
    for (const double share : {pool.targets, pool.nontargets}) {
      if (share > 0) bits += share * std::log2((pool.targets + pool.nontargets) / share);
    }
  }
  return bits / 2;
}

double log_loss_bits(double log_likelihood_ratio, bool is_target) {
  if (log_likelihood_ratio == -HUGE_VAL) return 1;
  const double against = is_target ? -log_likelihood_ratio : log_likelihood_ratio;
  return (std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)))) / std::numbers::ln2;
}

double cllr(std::span<const double> targets, std::span<const double> nontargets) {
  return (mean_log_loss(targets, true) + mean_log_loss(nontargets, false)) / 2;
}

}  // namespace earmark::scoring
