#include <nlohmann/json.hpp>

#include "apps/cli/cost_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/study/sweep/experiment.hpp"
#include "apps/study/sweep/grid.hpp"
#include "apps/study/trial_jobs.hpp"
#include "graph/files.hpp"
#include "graph/run.hpp"
#include "nodes/lists/table_cell.hpp"
#include "nodes/registry.hpp"

namespace earmark::cli {
namespace {

using SweepRow = nlohmann::ordered_json;

study::Design design_from(const Arguments& arguments) {
  study::Design design{.feedback = feedback_of(arguments), .costs = costs_from(arguments)};
  if (arguments.has("offline")) {
    if (arguments.has("adapt")) graph::fail("--offline chooses its own updates; leave out --adapt");
    design.offline =
        static_cast<study::Donors>(arguments.choice("offline", {"oracle", "impostors"}));
    design.offline_updates = arguments.integer("updates", 4, 1, 100);
  } else if (arguments.has("updates")) {
    graph::fail("--updates counts the steps of --offline; give that too");
  }
  design.seeds = arguments.integer("seeds", design.offline ? 5 : 0, 0, 1000);
  return design;
}

void add_figures(SweepRow& row, const study::Figures& figures) {
  for (const study::Figure& figure : figures) {
    row[figure.name] = figure.moments.mean;
    if (figure.moments.count > 1) row[figure.name + "_sd"] = figure.moments.deviation();
  }
}

/// With the header before it, if it is the first.
std::string tsv_of(const SweepRow& row, bool is_first) {
  std::vector<std::string> names;
  std::vector<std::string> cells;
  for (const auto& item : row.items()) {
    const SweepRow& value = item.value();
    names.push_back(lists::table_cell(item.key()));
    cells.push_back(value.is_string() ? lists::table_cell(value.get<std::string>())
                                      : fmt::format("{:.4g}", value.get<double>()));
  }
  return (is_first ? graph::join(names, "\t") + "\n" : "") + graph::join(cells, "\t") + "\n";
}

ExitStatus sweep(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const study::Design design = design_from(arguments);
  const study::Grid grid = study::grid_of(arguments.all("vary"));
  // Every combination is checked before any audio is read.
  const graph::System base = runner.system();
  std::vector<graph::System> systems;
  for (std::size_t point = 0; point < grid.points.size(); ++point) {
    systems.push_back(with_overrides(base, standard_nodes(), grid.overrides(point)));
    study::required_column(graph::result_columns(systems.back().pipeline, design.feedback),
                           "score");
  }
  lists::TrialJob trials = load_trials(runner, arguments.text("enroll"), true);
  graph::OutputFile out(arguments.text("out", "-"));
  runner.identify(trials.job.segments);

  study::Experiment experiment(std::move(trials), design, runner.resources());
  for (std::size_t point = 0; point < systems.size(); ++point) {
    if (!grid.options.empty()) {
      runner.note(fmt::format("Setting {} of {}: {}", point + 1, systems.size(),
                              graph::join(grid.overrides(point))));
    }
    const std::vector<study::Figures> steps = experiment.measure(systems[point]);
    runner.clear_bar();
    for (std::size_t step = 0; step < steps.size(); ++step) {
      SweepRow row;
      for (std::size_t i = 0; i < grid.options.size(); ++i) {
        row[grid.options[i]] = grid.points[point][i];
      }
      if (design.offline) row["updates"] = step;
      add_figures(row, steps[step]);
      out.write(arguments.has("json")
                    ? row.dump(-1, ' ', false, SweepRow::error_handler_t::replace) + "\n"
                    : tsv_of(row, point == 0 && step == 0));
    }
  }
  out.commit();
  return tally_failures(runner, "their trials count as rejections");
}

}  // namespace

Command sweep_command() {
  using Role = Option::Role;
  return {
      .name = "sweep",
      .summary =
          "Tabulate error rates over options, trial orders or offline updates.\n"
          "Each segment is prepared once for all of them.",
      .example =
          "earmark sweep --enroll dev.trn --trials dev.ndx --key dev.key --audio audio \\\n"
          "    --adapt unsupervised --vary accept.threshold=2.5,3,3.5 --seeds 5",
      .options = with_list_options(with_cost_options(
          {system_option(),
           {"enroll", "LIST", "each model's segments; not needed for pairs", Role::input},
           {"trials", "LIST", "the trials", Role::input, true},
           {"key", "LIST", "which trials are targets", Role::input},
           {.name = "vary",
            .value_name = "NODE.OPTION=A,B",
            .help = "values to try; repeat it to try every combination",
            .repeatable = true},
           adapt_option(),
           {"offline", "DONORS",
            "learn from half of each model's trials and test on the rest: oracle takes targets, "
            "impostors the best-scoring non-targets"},
           {"updates", "N", "how many offline updates to try (default 4)"},
           {"seeds", "N", "shuffle by seeds 1 to N, for a mean and spread (offline default: 5)"},
           {"out", "FILE", "the table (default: standard output)", Role::output},
           {"json", "", "write one JSON object a line instead of TSV"}})),
      .run = with_runner<sweep>};
}

}  // namespace earmark::cli
