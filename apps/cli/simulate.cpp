
#include "apps/cli/trial_options.hpp"
#include "apps/study/sweep/calls.hpp"
#include "nodes/lists/table_cell.hpp"

namespace earmark::cli {
namespace {

ExitStatus simulate(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const std::uint64_t seed = arguments.integer("seed", 1, 0, INT64_MAX);
  const auto calls = study::plan_calls(arguments.text("list"), audio_access(arguments));
  const auto written = study::write_calls(calls, arguments.text("out"), seed, runner);
  runner.clear_bar();
  fmt::print("path\tline\n");
  for (const auto& [path, line] : written) fmt::print("{}\t{}\n", lists::table_cell(path), line);
  return tally_failures(runner, "the other calls were written");
}

}  // namespace

Command simulate_command() {
  using Role = Option::Role;
  return {.name = "simulate",
          .summary =
              "Send recordings over simulated telephone lines, and write them as 8 kHz WAV.\n"
              "Rows with the same call are joined. A line is electret, carbon, digital-cell,\n"
              "analog-cell, room or none; without one, a telephone is drawn at random.",
          .example = "earmark simulate --list recordings.tsv --out calls --seed 7",
          .options = {{"list", "LIST", "recordings: path, and perhaps call and line", Role::input,
                       true},
                      {"out", "DIR", "the folder for the calls", Role::other, true},
                      {"seed", "N", "chooses the lines (default 1)"},
                      {"audio", "DIR", "where relative paths start (default: beside the list)"},
                      {"threads", "N", "threads to use (default: one per core)"},
                      {"quiet", "", "print only results and failures"}},
          .run = with_runner<simulate>};
}

}  // namespace earmark::cli
