#include "apps/study/evaluation/summary.hpp"

namespace earmark::evaluation {

void ErrorSums::add(const KeyedTrial& trial, double bayes_threshold) {
  const bool is_target = trial.is_target;
  trials[is_target] += 1;
  wrong_decisions[is_target] += trial.accepted != is_target;
  wrong_at_bayes[is_target] += (trial.score >= bayes_threshold) != is_target;
  log_loss[is_target] += scoring::log_loss_bits(trial.score, is_target);
}

void ErrorSums::add(const ErrorSums& other) {
  for (const int kind : {0, 1}) {
    trials[kind] += other.trials[kind];
    wrong_decisions[kind] += other.wrong_decisions[kind];
    wrong_at_bayes[kind] += other.wrong_at_bayes[kind];
    log_loss[kind] += other.log_loss[kind];
  }
}

MetricValues metrics_of(const scoring::Tradeoff& tradeoff, const ErrorSums& sums,
                        const scoring::Costs& costs) {
  const auto of_targets = [&](const std::array<double, 2>& sum) { return sum[1] / sums.trials[1]; };
  const auto of_others = [&](const std::array<double, 2>& sum) { return sum[0] / sums.trials[0]; };
  return {tradeoff.min_dcf(costs).dcf,
          tradeoff.eer(),
          (of_targets(sums.log_loss) + of_others(sums.log_loss)) / 2,
          tradeoff.min_cllr(),
          costs.dcf(of_targets(sums.wrong_at_bayes), of_others(sums.wrong_at_bayes)),
          costs.dcf(of_targets(sums.wrong_decisions), of_others(sums.wrong_decisions)),
          of_targets(sums.wrong_decisions),
          of_others(sums.wrong_decisions)};
}

}  // namespace earmark::evaluation
