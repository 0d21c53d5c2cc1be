#include <cstdio>
#include <filesystem>

#include "apps/cli/cost_options.hpp"
#include "apps/study/evaluation/plots.hpp"
#include "apps/study/evaluation/tables.hpp"
#include "graph/bound_node.hpp"
#include "graph/error.hpp"
#include "graph/files.hpp"
#include "graph/parallel.hpp"
#include "nodes/lists/jobs.hpp"

namespace earmark::cli {
namespace {

evaluation::Resampling resampling_from(const Arguments& arguments) {
  const evaluation::Resampling usual;
  const std::size_t replicates = arguments.integer("replicates", usual.replicates, 0, 100000);
  if (replicates > 0 && replicates < 40) {
    graph::fail("--replicates is {}; a 95% interval needs at least 40, and 0 gives none",
                replicates);
  }
  return {replicates,
          static_cast<std::uint64_t>(arguments.integer("seed", usual.seed, 0, INT64_MAX)),
          arguments.choice("resample", {"speakers", "models"}) == 0};
}

void save_plots(const Arguments& arguments, std::span<const evaluation::Evaluation> evaluations) {
  const std::filesystem::path folder = arguments.text("plots");
  std::vector<std::string> in_use = arguments.positional;
  in_use.insert(in_use.end(), {arguments.text("key"), arguments.text("report")});
  const auto plots = evaluation::plots_of(evaluations);
  for (const evaluation::Plot& plot : plots) refuse_to_overwrite(folder / plot.file_name, in_use);
  std::error_code error;
  create_directories(folder, error);
  if (error) graph::fail("cannot make the folder {}: {}", folder.string(), error.message());
  for (const evaluation::Plot& plot : plots) graph::write_file(folder / plot.file_name, plot.svg);
}

void print_evaluations(std::span<const evaluation::Evaluation> evaluations, bool as_json) {
  if (as_json) {
    for (const auto& one : evaluations) fmt::print("{}\n", evaluation::json_of(one));
    return;
  }
  const char* gap = "";
  for (const report::Table& table : evaluation::comparison_tables(evaluations)) {
    fmt::print("{}{}", std::exchange(gap, "\n"), report::text_of(table));
  }
}

/// Parsed side by side. When both are at fault, the key's error is the one thrown.
std::pair<lists::TrialList, lists::ScoreList> load_key_and_scores(const std::string& key_path,
                                                                  const std::string& scores_path) {
  std::pair<lists::TrialList, lists::ScoreList> loaded;
  std::array<graph::Failure, 2> failures;
  if (key_path == "-" && scores_path == "-") graph::fail("only one list can be standard input");
  graph::for_each_job(2, [&](std::size_t job) {
    failures.at(job) = graph::failure_of([&] {
      if (job == 0) loaded.first = lists::parse_key(lists::load_list(key_path));
      if (job == 1) loaded.second = lists::parse_scores(lists::load_list(scores_path));
    });
  });
  for (const graph::Failure& failure : failures) {
    if (failure) graph::fail("{}", failure.message);
  }
  return loaded;
}

ExitStatus run_eval(const Arguments& arguments) {
  const std::vector<std::string>& files = arguments.positional;
  const std::vector<std::string> labels = arguments.has("label") ? arguments.all("label") : files;
  if (labels.size() != files.size()) {
    graph::fail("{} score files but {} labels; give --label once for each, in order", files.size(),
                labels.size());
  }
  const scoring::Costs costs = costs_from(arguments);
  const evaluation::Resampling resampling = resampling_from(arguments);
  auto [key, scores] = load_key_and_scores(arguments.text("key"), files.front());
  std::vector<evaluation::Evaluation> evaluations;
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (i > 0) scores = lists::parse_scores(lists::load_list(files[i]));
    evaluation::KeyedRun run = evaluation::key_scores(std::exchange(scores, {}), key);
    evaluations.push_back(evaluation::evaluate(labels[i], std::move(run), costs, resampling));
    for (const std::string& caveat : evaluation::caveats_of(evaluations.back())) {
      fmt::print(stderr, "{}\n", caveat);
    }
  }
  if (arguments.has("plots")) save_plots(arguments, evaluations);
  if (arguments.has("report")) {
    graph::write_file(arguments.text("report"), evaluation::report_page(evaluations));
  }
  if (arguments.text("report") != "-") print_evaluations(evaluations, arguments.has("json"));
  return ExitStatus::done;
}

}  // namespace

Command eval_command() {
  return {.name = "eval",
          .summary =
              "Measure score files against a key: minDCF, EER, Cllr and what adaptation did.\n"
              "Reads TSV, NIST and Kaldi scores. Failed trials count as rejections.",
          .positional = "SCORES...",
          .min_positional = 1,
          .example = "earmark eval plain.tsv adapted.tsv --key trials.key --report results.html",
          .options = with_cost_options(
              {{"key", "LIST", "which trials are targets", Option::Role::input, true},
               {.name = "label",
                .value_name = "TEXT",
                .help = "a score file's name in tables and plots; once for each, in order",
                .repeatable = true},
               {"report", "FILE.html", "write a page with tables and plots", Option::Role::output},
               {"plots", "DIR", "save the plots there as SVG"},
               {"json", "", "print one JSON object a line, one for each score file"},
               {"resample", "UNIT", "what the intervals resample: speakers (default) or models"},
               {"replicates", "N", "how often they resample (default 1000; 0 for no intervals)"},
               {"seed", "N", "the seed for resampling (default 1)"}}),
          .run = run_eval};
}

}  // namespace earmark::cli
