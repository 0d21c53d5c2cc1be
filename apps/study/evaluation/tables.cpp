#include "apps/study/evaluation/tables.hpp"

#include <algorithm>

namespace earmark::evaluation {
namespace {

using std::to_string;
using Row = std::vector<std::string>;

std::string percent_text(double share) { return fmt::format("{:.2f}", 100 * share); }

/// NIST's later costs are a hundred times smaller than its earlier ones.
std::string cost_text(double dcf, const scoring::Costs& costs) {
  return fmt::format("{:.{}f}", dcf, costs.default_dcf() < 0.02 ? 6 : 4);
}

std::string metric_cell(const Evaluation& evaluation, const Summary& summary, Metric metric) {
  if (!evaluation.has(metric)) return "-";
  const auto index = static_cast<std::size_t>(metric);
  const auto text = [&](double value) {
    if (metric_names[index].ends_with("dcf")) return cost_text(value, evaluation.costs);
    return metric_names[index].ends_with("cllr") ? fmt::format("{:.3f}", value)
                                                 : percent_text(value);
  };
  if (!summary.intervals) return text(summary[metric]);
  const auto [low, high] = (*summary.intervals)[index];
  return fmt::format("{} [{}, {}]", text(summary[metric]), text(low), text(high));
}

/// A row for each file, and under it one for each gender when it has more than one.
void add_summary_rows(report::Table& table, std::span<const Evaluation> evaluations,
                      auto&& cells_of) {
  for (const Evaluation& evaluation : evaluations) {
    const auto add = [&](const std::string& name, const Summary& summary) {
      Row& row = table.rows.emplace_back(cells_of(
          summary, [&](Metric metric) { return metric_cell(evaluation, summary, metric); }));
      row.insert(row.begin(), name);
    };
    add(evaluation.label, evaluation.all);
    for (const auto& [gender, summary] : evaluation.by_gender) {
      if (summary.nontargets == evaluation.all.nontargets) continue;
      add(gender == lists::Gender::female ? "  female" : "  male", summary);
    }
  }
}

std::string interval_note(const Evaluation& first) {
  const char* const units = first.resampling.by_speaker ? "speakers" : "models";
  if (first.resampling.replicates == 0) return "";
  if (first.all.intervals) return fmt::format(" Brackets: 95% intervals, resampling {}.", units);
  return fmt::format(" Intervals need {} {}.", min_resampled_units, units);
}

report::Table detection_table(std::span<const Evaluation> evaluations) {
  const scoring::Costs& costs = evaluations.front().costs;
  report::Table table{
      "Detection",
      {"scores", "targets", "impostors", "minDCF", "normalised", "threshold", "EER %"},
      fmt::format("Costs: miss {}, false alarm {}, target prior {}.{}", costs.miss,
                  costs.false_alarm, costs.target_prior, interval_note(evaluations.front()))};
  add_summary_rows(table, evaluations, [&](const Summary& summary, auto&& cell) {
    return Row{to_string(summary.targets),
               to_string(summary.nontargets),
               cell(Metric::min_dcf),
               fmt::format("{:.3f}", summary.best.dcf / costs.default_dcf()),
               fmt::format("{:.5g}", summary.best.threshold),
               cell(Metric::eer)};
  });
  return table;
}

report::Table table_of_metrics(report::Table table, std::span<const Evaluation> evaluations,
                               const std::vector<Metric>& metrics) {
  add_summary_rows(table, evaluations, [&](const Summary&, auto&& cell) {
    Row row(metrics.size());
    std::ranges::transform(metrics, row.begin(), cell);
    return row;
  });
  return table;
}

Row adaptation_row(const std::string& label, const UpdateCounts& counts) {
  return {label,
          to_string(counts.correct_updates),
          to_string(counts.correct_rejections),
          to_string(counts.false_updates),
          to_string(counts.missed_updates),
          percent_text(counts.missed_rate()),
          percent_text(counts.false_rate()),
          fmt::format("{} of {}", counts.corrupted_models(), counts.models()),
          percent_text(counts.impostor_weight_share)};
}

report::Table drift_table(const std::string& label, const UpdateCounts& counts) {
  report::Table table{"Score drift: " + label,
                      {"earlier updates", "targets", "mean", "s.d.", "impostors", "mean", "s.d."}};
  for (const DriftStage& stage : counts.drift) {
    Row& row = table.rows.emplace_back(Row{name_of(stage)});
    for (const ScoreMoments& scores : {stage.targets, stage.nontargets}) {
      row.push_back(to_string(scores.count));
      row.push_back(scores.count > 0 ? fmt::format("{:.3f}", scores.mean) : "-");
      row.push_back(scores.count > 1 ? fmt::format("{:.3f}", scores.deviation()) : "-");
    }
  }
  return table;
}

}  // namespace

std::string name_of(const DriftStage& stage) {
  return stage.first == stage.last ? to_string(stage.first)
                                   : fmt::format("{}-{}", stage.first, stage.last);
}

std::vector<report::Table> comparison_tables(std::span<const Evaluation> evaluations) {
  std::vector tables{detection_table(evaluations)};
  if (std::ranges::any_of(evaluations, [](const auto& one) { return one.run.has_decisions; })) {
    tables.push_back(table_of_metrics(
        {"Decisions as written", {"scores", "actual DCF", "misses %", "false alarms %"}},
        evaluations, {Metric::actual_dcf, Metric::miss_rate, Metric::false_alarm_rate}));
  }
  tables.push_back(table_of_metrics(
      {"Scores as log-likelihood ratios",
       {"scores", "Cllr", "minCllr",
        fmt::format("DCF at {:.3f}", evaluations.front().costs.bayes_threshold())}},
      evaluations, {Metric::cllr, Metric::min_cllr, Metric::bayes_dcf}));

  report::Table adaptation{
      "Adaptation",
      {"scores", "correct updates", "correct rejections", "false", "missed", "MAd %", "FAd %",
       "corrupted", "impostor weight %"},
      "MAd: target trials not used. FAd: impostor trials used. Corrupted: models that used one."};
  for (const Evaluation& one : evaluations) {
    if (one.updates) adaptation.rows.push_back(adaptation_row(one.label, *one.updates));
  }
  if (!adaptation.rows.empty()) tables.push_back(adaptation);
  for (const Evaluation& one : evaluations) {
    if (one.updates) tables.push_back(drift_table(one.label, *one.updates));
  }
  return tables;
}

}  // namespace earmark::evaluation
