#include "apps/study/bench/simulation.hpp"

#include <ctime>
#include <limits>
#include <thread>

#include "graph/flow.hpp"

namespace earmark::bench {
namespace {

using Seconds = std::chrono::duration<double>;
using WallClock = graph::Observer::Clock;

double thread_cpu_s() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// Sleeps are coarse and run over, so short waits are saved up and the excess is credited.
class Sleeper {
 public:
  void wait(double seconds) {
    owed_s_ += seconds;
    if (owed_s_ < 1e-3) return;
    const WallClock::time_point start = WallClock::now();
    std::this_thread::sleep_for(Seconds(owed_s_));
    owed_s_ -= Seconds(WallClock::now() - start).count();
  }

 private:
  double owed_s_ = 0;
};

/// What one node's calls cost and gave, recorded on one thread.
class Tape {
 public:
  graph::Value record(const graph::Node& node, const graph::NodeFunction& function,
                      const graph::Call& call) {
    const double start_s = thread_cpu_s();
    graph::Value value = function(call);
    const double cost_s = thread_cpu_s() - start_s;
    if (!first_) first_ = value;
    takes_[{call.segment, call.model}] = {cost_s, node.type->output->to_number ? value : first_};
    total_s_ += cost_s;
    return value;
  }

  graph::Value replay(const graph::Call& call, double slowdown) const {
    const auto take = takes_.find({call.segment, call.model});
    if (take == takes_.end()) graph::fail("it failed when it was recorded");
    thread_local Sleeper sleeper;
    sleeper.wait(slowdown * take->second.cost_s);
    return take->second.value;
  }

  double total_s() const { return total_s_; }

 private:
  struct Take {
    double cost_s = 0;
    graph::Value value;  ///< Its own if that is a number; no waiting node reads any other.
  };

  std::map<std::pair<const graph::Segment*, const graph::Model*>, Take> takes_;
  graph::Value first_;
  double total_s_ = 0;
};

/// Counts the sequencer's calls, and makes each last longer from inside it.
class SequencerBrake : public graph::Observer {
 public:
  bool wants_spans() const override { return true; }
  void span(std::string_view node, Clock::time_point /*begin*/,
            Clock::time_point /*end*/) override {
    if (node != graph::sequencer_span) return;
    ++calls;
    sleeper_.wait(extra_s);
  }

  std::size_t calls = 0;
  double extra_s = 0;

 private:
  Sleeper sleeper_;
};

}  // namespace

Simulation simulate(const Work& work, int threads, const Measurement& measured) {
  const std::vector<graph::Node>& real = work.system.pipeline.nodes;
  graph::System system = work.system;
  std::vector<graph::NodeType> types(real.size());
  std::vector<Tape> tapes(real.size());
  for (std::size_t i = 0; i < real.size(); ++i) {
    types[i] = *real[i].type;
    system.pipeline.nodes[i].type = &types[i];
    types[i].make = [&, i](const graph::Settings& settings, const graph::Value& part) {
      return [&, i, function = real[i].type->make(settings, part)](const graph::Call& call) {
        return tapes[i].record(real[i], function, call);
      };
    };
  }
  const Work stand_in{system, work.job, work.feedback};
  SequencerBrake brake;
  graph::with_threads(1, [&] { run_and_hash(stand_in, {.observer = &brake}); });

  Simulation made{threads, static_cast<double>(threads)};
  for (std::size_t i = 0; i < real.size(); ++i) {
    made.waiting_s += made.slowdown * tapes[i].total_s();
    types[i].make = [&, i](const graph::Settings&, const graph::Value&) {
      return [&, i](const graph::Call& call) { return tapes[i].replay(call, made.slowdown); };
    };
  }
  brake.extra_s = made.slowdown * measured.sequencer_s / std::max<double>(brake.calls, 1);
  graph::with_threads(threads, [&] {
    const WallClock::time_point start = WallClock::now();
    // The shared values take no room, whatever the store counts.
    made.hash = run_and_hash(
        stand_in, {.memory_bytes = std::numeric_limits<std::size_t>::max(), .observer = &brake});
    made.wall_s = Seconds(WallClock::now() - start).count() + made.slowdown * measured.ends_s;
  });
  return made;
}

}  // namespace earmark::bench
