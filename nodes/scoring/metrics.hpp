#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Detection metrics. A trial is accepted when its score is at least the threshold. A score of
// minus infinity is a failed trial, which every threshold rejects. No score may be NaN.
namespace earmark::scoring {

/// NIST's detection cost function; the defaults are those of its evaluations up to 2008.
struct Costs {
  double miss = 10;
  double false_alarm = 1;
  double target_prior = 0.01;

  /// Unnormalised, as Hansen reports it.
  double dcf(double miss_rate, double false_alarm_rate) const;
  /// The cost of the better constant answer. Dividing by it gives the normalised DCF.
  double default_dcf() const;
  /// The best threshold for scores that are natural-log likelihood ratios.
  double bayes_threshold() const;
};

struct OperatingPoint {
  double dcf = 0;
  double threshold = 0;
  double miss_rate = 0;
  double false_alarm_rate = 0;
};

/// The trials that share one score.
struct ScoreStep {
  double score = 0;
  std::uint32_t targets = 0;
  std::uint32_t nontargets = 0;
};

/// Every trade-off between misses and false alarms that a threshold can give.
class Tradeoff {
 public:
  /// Both throw unless there are targets and non-targets.
  Tradeoff(std::span<const double> targets, std::span<const double> nontargets);
  explicit Tradeoff(std::vector<ScoreStep> ascending);

  /// The threshold lies midway between two scores; of equally good ones it is the strictest.
  OperatingPoint min_dcf(const Costs& costs = {}) const;

  /// The lowest miss rate that covers the false-alarm rate at its threshold, as in Kaldi.
  double eer() const;

  /// Cllr after the best monotonic calibration (pool adjacent violators), in bits.
  double min_cllr() const;

  /// Calls `visit(step, miss_rate, false_alarm_rate)` for each threshold, from the strictest down.
  /// `step` is the lowest one accepted, and steps().size() when none is.
  void for_each_threshold(auto&& visit) const {
    std::uint64_t misses = targets_;
    std::uint64_t false_alarms = 0;
    visit(steps_.size(), 1.0, 0.0);
    for (std::size_t step = steps_.size(); step-- > first_scored_;) {
      misses -= steps_[step].targets;
      false_alarms += steps_[step].nontargets;
      visit(step, static_cast<double>(misses) / targets_,
            static_cast<double>(false_alarms) / nontargets_);
    }
  }

  const std::vector<ScoreStep>& steps() const { return steps_; }

 private:
  std::vector<ScoreStep> steps_;
  std::size_t first_scored_ = 0;  ///< 1 when the first step holds failed trials.
  std::uint64_t targets_ = 0;
  std::uint64_t nontargets_ = 0;
};

/// Adds a trial to `steps`; scores must come in ascending order.
void add_to_steps(std::vector<ScoreStep>& steps, double score, bool is_target);

/// One trial's share of Cllr, in bits. A failed trial says nothing, so it costs one bit.
double log_loss_bits(double log_likelihood_ratio, bool is_target);

/// The cost of taking the scores as natural-log likelihood ratios (Brümmer and du Preez 2006).
double cllr(std::span<const double> targets, std::span<const double> nontargets);

}  // namespace earmark::scoring
