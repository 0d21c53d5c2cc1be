#include <atomic>
#include <set>

#include "apps/cli/trial_options.hpp"
#include "apps/study/sweep/calls.hpp"
#include "graph/files.hpp"
#include "nodes/audio/write_wav.hpp"
#include "nodes/lists/table_cell.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::cli {
namespace {

/// Where each call goes, in a folder that now exists. None of them is a file that a call reads.
std::vector<std::string> places_for(std::span<const study::PlannedCall> calls,
                                    const std::filesystem::path& folder) {
  std::set<std::filesystem::path> inputs;
  std::error_code error;
  for (const study::PlannedCall& call : calls) {
    for (const audio::Source& part : call.parts) {
      inputs.insert(std::filesystem::weakly_canonical(part.path, error));
    }
  }
  create_directories(folder, error);
  if (error) graph::fail("cannot make the folder {}: {}", folder.string(), error.message());
  std::vector<std::string> places;
  for (const study::PlannedCall& call : calls) {
    const std::string& place = places.emplace_back(folder / (call.name + ".wav"));
    if (inputs.contains(std::filesystem::weakly_canonical(place))) {
      graph::fail("{} is one of the list's recordings; choose another --out", place);
    }
  }
  return places;
}

ExitStatus simulate(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const std::uint64_t seed = arguments.integer("seed", 1, 0, INT64_MAX);
  const auto calls = study::plan_calls(arguments.text("list"), audio_access(arguments));
  const std::vector<std::string> places = places_for(calls, arguments.text("out"));
  std::vector<std::string> lines(calls.size());
  std::atomic<std::size_t> done = 0;
  numeric::for_each_block(calls.size(), 1, [&](std::size_t i, std::size_t /*end*/) {
    std::optional<study::SimulatedCall> call;
    try {
      call = simulate_call(calls[i], seed);
    } catch (const std::runtime_error& error) {
      runner.failure("call " + calls[i].name, error.what());
    }
    if (call) {
      graph::write_file(places[i], audio::wav_bytes({&call->audio, 1}));
      lines[i] = call->line;
    }
    runner.progress("calls", ++done, calls.size());
  });
  runner.clear_bar();
  fmt::print("path\tline\n");
  for (std::size_t i = 0; i < calls.size(); ++i) {
    if (!lines[i].empty()) fmt::print("{}\t{}\n", lists::table_cell(places[i]), lines[i]);
  }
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
