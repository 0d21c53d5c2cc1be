#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "apps/study/evaluation/keyed_run.hpp"
#include "nodes/scoring/metrics.hpp"

namespace earmark::evaluation {

/// The last three come from the decision column.
enum class Metric {
  min_dcf,
  eer,
  cllr,
  min_cllr,
  bayes_dcf,
  actual_dcf,
  miss_rate,
  false_alarm_rate
};

inline constexpr std::array<std::string_view, 8> metric_names{
    "min_dcf",   "eer",        "cllr",      "min_cllr",
    "bayes_dcf", "actual_dcf", "miss_rate", "false_alarm_rate"};

using MetricValues = std::array<double, metric_names.size()>;

/// The sums over trials behind the metrics that need no ranking. Each is {non-targets, targets}.
struct ErrorSums {
  std::array<double, 2> trials{};
  std::array<double, 2> wrong_decisions{};
  std::array<double, 2> wrong_at_bayes{};
  std::array<double, 2> log_loss{};

  void add(const KeyedTrial& trial, double bayes_threshold);
  void add(const ErrorSums& other);
  bool has_both_classes() const { return trials[0] > 0 && trials[1] > 0; }
};

MetricValues metrics_of(const scoring::Tradeoff& tradeoff, const ErrorSums& sums,
                        const scoring::Costs& costs);

struct Interval {
  double low = 0;
  double high = 0;
};

struct Summary {
  std::size_t targets = 0;
  std::size_t nontargets = 0;
  std::size_t units = 0;  ///< The speakers or models that are resampled.
  scoring::OperatingPoint best;
  MetricValues values{};
  std::optional<std::array<Interval, metric_names.size()>> intervals;  ///< 95%.

  double operator[](Metric metric) const { return values.at(static_cast<std::size_t>(metric)); }
};

}  // namespace earmark::evaluation
