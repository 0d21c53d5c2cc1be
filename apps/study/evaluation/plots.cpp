#include "apps/study/evaluation/plots.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "apps/report/chart.hpp"
#include "apps/report/html.hpp"
#include "apps/study/evaluation/tables.hpp"

namespace earmark::evaluation {
namespace {

/// From 0.1% to 60% as in NIST's plots, and wider where a minDCF point or an EER needs it.
report::Axis det_axis(std::span<const Evaluation> evaluations) {
  double lowest = 0.001;
  double highest = 0.6;
  for (const Evaluation& one : evaluations) {
    for (const double rate :
         {one.all.best.false_alarm_rate, one.all.best.miss_rate, one.all[Metric::eer]}) {
      if (rate > 0) lowest = std::min(lowest, 0.9 * rate);
      if (rate < 1) highest = std::max(highest, rate + 0.1 * (1 - rate));
    }
  }
  constexpr std::array percents{0.001, 0.01, 0.1,  0.2,  0.5,  1.0,  2.0,  5.0,
                                10.0,  20.0, 40.0, 60.0, 80.0, 90.0, 95.0, 99.0};
  report::Axis axis;
  for (std::size_t i = 0; i < percents.size(); ++i) {
    if (i + 1 < percents.size() && percents[i + 1] / 100 <= lowest) continue;
    if (percents[i] == 0.2 && highest > 0.6) continue;  // Its label would touch 0.1's.
    axis.ticks.push_back({probit(percents[i] / 100), fmt::format("{:g}", percents[i])});
    if (percents[i] / 100 >= highest) break;
  }
  axis.low = axis.ticks.front().at;
  axis.high = axis.ticks.back().at;
  return axis;
}

report::Chart det_chart(std::span<const Evaluation> evaluations) {
  report::Chart chart{.x = det_axis(evaluations), .is_square = true};
  chart.y = chart.x;
  chart.x.title = "False-alarm probability (%)";
  chart.y.title = "Miss probability (%)";
  chart.guides.push_back({{chart.x.low, chart.y.low}, {chart.x.high, chart.y.high}});
  for (const Evaluation& one : evaluations) {
    const scoring::OperatingPoint& best = one.all.best;
    report::Series& series = chart.series.emplace_back(report::Series{
        .name = one.label,
        .note = fmt::format("minDCF {:#.3g}, EER {:.1f}%", best.dcf, 100 * one.all[Metric::eer]),
        .marks = {{probit(best.false_alarm_rate), probit(best.miss_rate)}}});
    for (const DetPoint& point : one.det) {
      series.line.push_back({probit(point.false_alarm_rate), probit(point.miss_rate)});
    }
  }
  return chart;
}

report::Chart density_chart(const Evaluation& evaluation) {
  const ScoreDensities& densities = evaluation.densities;
  const auto edge = [&](std::size_t bin) { return densities.lowest + bin * densities.bin_width; };
  report::Chart chart{.series = {{.name = "Target trials"}, {.name = "Impostor trials"}}};
  double peak = 0;
  for (const int kind : {0, 1}) {
    const std::vector<double>& heights = kind == 0 ? densities.targets : densities.nontargets;
    report::Series& series = chart.series[kind];
    series.line.push_back({edge(0), 0});
    for (std::size_t bin = 0; bin < heights.size(); ++bin) {
      series.line.insert(series.line.end(),
                         {{edge(bin), heights[bin]}, {edge(bin + 1), heights[bin]}});
      peak = std::max(peak, heights[bin]);
    }
    series.line.push_back({edge(heights.size()), 0});
    series.area = series.line;
  }
  chart.x = report::linear_axis("Score", edge(0), edge(densities.targets.size()));
  chart.y = report::linear_axis("Density", 0, 1.05 * peak);
  const double threshold = evaluation.all.best.threshold;
  chart.guides.push_back({{threshold, 0}, {threshold, chart.y.high}, "minDCF threshold"});
  return chart;
}

report::Chart drift_chart(const std::vector<DriftStage>& stages) {
  report::Chart chart{
      .x = {"Earlier updates of the model", -0.5, stages.size() - 0.5},
      .series = {{"Target trials", "mean \u00b1 s.d."}, {"Impostor trials", "mean \u00b1 s.d."}}};
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const auto x = static_cast<double>(i);
    const bool is_crowded = stages.size() > 11 && stages[i].first < stages[i].last;
    chart.x.ticks.push_back({x, is_crowded && i % 2 == 1 ? "" : name_of(stages[i])});
    for (const int kind : {0, 1}) {
      const ScoreMoments& scores = kind == 0 ? stages[i].targets : stages[i].nontargets;
      if (scores.count == 0) continue;
      report::Series& series = chart.series[kind];
      const double below = scores.mean - scores.deviation();
      const double above = scores.mean + scores.deviation();
      series.line.push_back({x, scores.mean});
      series.marks.push_back({x, scores.mean});
      series.area.insert(series.area.begin(), {x, below});
      series.area.push_back({x, above});
      lowest = std::min(lowest, below);
      highest = std::max(highest, above);
    }
  }
  chart.y = report::linear_axis("Score", lowest, highest);
  return chart;
}

}  // namespace

double probit(double probability) {
  double deviate = 0;
  for (int halving = 0; halving < 32; ++halving) {
    const bool is_low = std::erfc(-deviate / std::numbers::sqrt2) / 2 < probability;
    deviate += std::ldexp(is_low ? 3.0 : -3.0, -halving);
  }
  return deviate;
}

std::vector<Plot> plots_of(std::span<const Evaluation> evaluations) {
  std::vector<Plot> plots;
  const auto add = [&](const std::string& name, const std::string& caption,
                       const report::Chart& chart) {
    plots.push_back({name + ".svg", caption, report::svg_of(chart, name, caption)});
  };
  add("det", "Detection error trade-off; each symbol marks a minDCF", det_chart(evaluations));
  for (std::size_t i = 0; i < evaluations.size(); ++i) {
    const Evaluation& one = evaluations[i];
    add(fmt::format("scores-{}", i + 1), "Score distributions: " + one.label, density_chart(one));
    if (!one.updates || one.updates->drift.empty()) continue;
    add(fmt::format("drift-{}", i + 1), "Score drift: " + one.label,
        drift_chart(one.updates->drift));
  }
  return plots;
}

std::string report_page(std::span<const Evaluation> evaluations) {
  std::string body;
  for (const Evaluation& evaluation : evaluations) {
    for (const std::string& caveat : caveats_of(evaluation)) body += report::warning(caveat);
  }
  const std::vector<Plot> plots = plots_of(evaluations);
  const std::vector<report::Table> tables = comparison_tables(evaluations);
  body += report::html_of(tables.front());
  for (const Plot& plot : plots) body += report::figure(plot.svg, plot.caption);
  for (const report::Table& table : std::span(tables).subspan(1)) body += report::html_of(table);
  return report::page("Speaker detection results", body);
}

}  // namespace earmark::evaluation
