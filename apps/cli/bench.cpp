#include <algorithm>

#include "apps/cli/trial_options.hpp"
#include "apps/study/bench/findings.hpp"
#include "graph/files.hpp"
#include "graph/flow.hpp"
#include "graph/once_observer.hpp"
#include "graph/training.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

constexpr int most_bench_threads = 1024;

/// --threads, or else the powers of two below the number of cores, and that number.
std::vector<int> thread_counts(const Arguments& arguments) {
  std::vector<int> counts;
  if (!arguments.has("threads")) {
    const auto cores = static_cast<int>(graph::thread_count());
    for (int count = 1; count < cores; count *= 2) counts.push_back(count);
    counts.push_back(cores);
    return counts;
  }
  const std::string list = arguments.text("threads");
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find(',', start);
    const Arguments one{{{"threads", {list.substr(start, end - start)}}}};
    counts.push_back(static_cast<int>(one.integer("threads", 1, 1, most_bench_threads)));
  }
  return counts;
}

bench::Workload workload_of(Runner& runner, audio::Rate rate) {
  const Arguments& arguments = runner.arguments();
  if (arguments.has("trials")) {
    if (!arguments.positional.empty() || arguments.has("minutes")) {
      graph::fail("--trials names the whole job; leave out PATH and --minutes");
    }
    return bench::listed_workload(
        load_trials(runner, arguments.text("enroll"), arguments.has("key")).job, rate);
  }
  for (const char* name : {"enroll", "key", "audio"}) {
    if (arguments.has(name)) graph::fail("--{} goes with --trials", name);
  }
  const double audio_s = 60 * arguments.number("minutes", 60, 0.1, 6000);
  if (arguments.positional.empty()) return bench::made_workload(audio_s, rate.hz);
  return bench::found_workload(arguments.positional, audio_s, rate, runner);
}

graph::System trained_for_bench(const graph::Pipeline& pipeline, const graph::Job& job,
                                graph::Feedback feedback, const graph::Resources& resources) {
  const auto is_trained = [](const graph::Node& node) { return node.type->fit != nullptr; };
  if (std::ranges::any_of(pipeline.nodes, is_trained)) {
    resources.observer->note("Training on this audio first, which is not timed");
  }
  graph::System system = graph::train(pipeline, job.segments, resources);
  if (feedback != graph::Feedback::gated || !job.trials.at(0).is_target) return system;
  return graph::calibrate(std::move(system), job, resources);
}

void expect_one_hash(const std::vector<bench::Measurement>& runs) {
  for (const bench::Measurement& run : runs) {
    if (run.hash == runs.front().hash) continue;
    graph::fail("the output on {} threads differs from that on {}, so a node is not repeatable",
                run.threads, runs.front().threads);
  }
}

ExitStatus run_bench(const Arguments& arguments) {
  const std::vector<int> counts = thread_counts(arguments);
  const auto repeats = arguments.integer("repeat", 1, 1, 1000);
  const auto simulated = static_cast<int>(arguments.integer("simulate", 0, 1, most_bench_threads));
  const graph::Feedback feedback = feedback_of(arguments);
  if (arguments.has("pipeline") && arguments.has("system")) {
    graph::fail("a --system holds its own pipeline; leave out --pipeline");
  }
  std::optional<graph::OutputFile> trace;
  if (arguments.has("trace")) trace.emplace(arguments.text("trace"));
  Runner runner(arguments);
  graph::OnceObserver observer(runner);
  graph::Resources resources = runner.resources();
  resources.observer = &observer;

  graph::System system =
      arguments.has("pipeline")
          ? graph::System{load_pipeline(arguments.text("pipeline"), arguments.all("set"))}
          : runner.system();
  const bench::Workload workload = workload_of(runner, audio::decoding_rate(system.pipeline));
  if (arguments.has("pipeline")) {
    system = trained_for_bench(system.pipeline, workload.job, feedback, resources);
  }

  const bench::Work work{system, workload.job, feedback};
  bench::Timings findings{work, workload};
  std::vector<bench::Measurement> all;
  for (const int threads : counts) {
    for (int repeat = 1; repeat <= repeats; ++repeat) {
      const bool is_traced = trace && all.size() + 1 == counts.size() * repeats;
      graph::Timeline timeline(is_traced ? 500'000 : 0);
      all.push_back(bench::measure(work, threads, resources, timeline));
      if (is_traced) trace->write(timeline.to_json());
    }
    findings.runs.push_back(
        *std::ranges::min_element(all.end() - repeats, all.end(), {}, &bench::Measurement::wall_s));
  }
  if (trace) trace->commit();
  if (simulated > 0) findings.simulation = bench::simulate(work, simulated, findings.runs.front());
  runner.clear_bar();
  fmt::print("{}", arguments.has("json") ? json_of(findings) : text_of(findings));
  expect_one_hash(all);
  return tally_failures(runner, "the rest were timed");
}

/// Without --work, which would leave later runs nothing to do, and with a list for --threads.
std::vector<Option> with_bench_options(std::vector<Option> own) {
  own = with_list_options(std::move(own));
  std::erase_if(own, [](const Option& option) { return option.name == "work"; });
  *std::ranges::find(own, "threads", &Option::name) = {
      "threads", "N,N...", "the thread counts (default: 1, 2, 4 and so on, up to one per core)"};
  return own;
}

}  // namespace

Command bench_command() {
  using Role = Option::Role;
  return {.name = "bench",
          .summary =
              "Time a pipeline at each thread count, and show where the time goes.\n"
              "Without PATH or --trials it makes speech-like audio. Every third recording enrols "
              "a model,\nwhich meets the next 75.",
          .positional = "[PATH...]",
          .example = "earmark bench calls --threads 1,2,4 --json",
          .options = with_bench_options(
              {system_option(),
               {"pipeline", "NAME|FILE",
                "in place of a system: trained on the audio if it needs it", Role::input},
               {"minutes", "N", "of audio to make, or to take from the start of PATH (60)"},
               adapt_option(),
               {"repeat", "N", "run each thread count so often, and keep the fastest (1)"},
               {"simulate", "N", "also run the graph on N threads, with nodes that only wait"},
               {"json", "", "print a JSON object a line, one for each thread count"},
               {"trials", "LIST", "time this job of 'earmark score'", Role::input},
               {"enroll", "LIST", "its models", Role::input},
               {"key", "LIST", "its key, for --adapt supervised", Role::input}}),
          .run = run_bench};
}

}  // namespace earmark::cli
