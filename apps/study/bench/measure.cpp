#include "apps/study/bench/measure.hpp"

#include <malloc.h>

#include <ctime>
#include <fstream>

#include "graph/hash.hpp"
#include "graph/run.hpp"
#include "graph/segment_chain.hpp"

namespace earmark::bench {
namespace {

using Clock = graph::Observer::Clock;

constexpr const char* locked_span = "(under locks)";

double seconds_between(Clock::time_point begin, Clock::time_point end) {
  return std::chrono::duration<double>(end - begin).count();
}

/// Times the nodes, and the calls that it passes on.
class Stopwatch : public graph::Observer {
 public:
  Stopwatch(graph::Observer& next, graph::Timeline& timeline) : next_(next), timeline_(timeline) {}

  void progress(std::string_view task, std::size_t done, std::size_t total) override {
    const graph::Span timed(*this, locked_span);
    next_.progress(task, done, total);
  }
  void note(std::string_view message) override {
    const graph::Span timed(*this, locked_span);
    next_.note(message);
  }
  void failure(std::string_view item, std::string_view cause) override {
    const graph::Span timed(*this, locked_span);
    next_.failure(item, cause);
  }
  bool wants_spans() const override { return true; }
  void span(std::string_view node, Clock::time_point begin, Clock::time_point end) override {
    timeline_.add(node, begin, end);
  }

 private:
  graph::Observer& next_;
  graph::Timeline& timeline_;
};

/// Linux lets a process lower its recorded peak to its present size.
void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

std::size_t peak_memory_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

double take_out(std::map<std::string, double>& seconds, const std::string& name) {
  const auto taken = seconds.extract(name);
  return taken ? taken.mapped() : 0;
}

}  // namespace

bool has_trials(const graph::Pipeline& pipeline) {
  return pipeline.end_of(graph::Scope::model) < pipeline.end_of(graph::Scope::trial);
}

std::string run_and_hash(const Work& work, const graph::Resources& resources) {
  const graph::Pipeline& pipeline = work.system.pipeline;
  if (has_trials(pipeline)) {
    const graph::Results results = graph::run(work.system, work.job, {work.feedback}, resources);
    if (results.failed_count() == work.job.trials.size()) graph::fail("every trial failed");
    return graph::hash_of(results.values);
  }
  std::vector<std::string> hashes(work.job.segments.size());
  graph::prepare_segments(work.system, work.job.segments, graph::Prepare::values, resources,
                          [&](graph::Envelope& envelope) {
                            if (envelope.failure) return;
                            hashes[index(envelope.id)] =
                                graph::hash_bytes(values_to_bytes(pipeline, envelope.values));
                          });
  if (std::ranges::all_of(hashes, &std::string::empty)) graph::fail("every segment failed");
  return graph::hash_of(hashes);
}

Measurement measure(const Work& work, int threads, graph::Resources resources,
                    graph::Timeline& timeline) {
  Stopwatch stopwatch(*resources.observer, timeline);
  resources.observer = &stopwatch;
  Measurement made{threads};
  forget_peak_memory();
  graph::with_threads(threads, [&] {
    const std::clock_t cpu_start = std::clock();
    const Clock::time_point start = Clock::now();
    made.hash = run_and_hash(work, resources);
    made.wall_s = seconds_between(start, Clock::now());
    made.cpu_s = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
  });
  made.peak_bytes = peak_memory_bytes();
  made.node_s = timeline.seconds_by_node();
  made.sequencer_s = take_out(made.node_s, graph::sequencer_span);
  made.locked_s = take_out(made.node_s, locked_span);
  made.ends_s = made.wall_s - timeline.seconds_covered();
  return made;
}

}  // namespace earmark::bench
