#pragma once

#include <map>
#include <string>

#include "graph/resources.hpp"
#include "graph/system.hpp"
#include "graph/timeline.hpp"

namespace earmark::bench {

/// What is timed. A pipeline without trial nodes only prepares the job's segments.
struct Work {
  const graph::System& system;
  const graph::Job& job;
  graph::Feedback feedback = graph::Feedback::off;
};

bool has_trials(const graph::Pipeline& pipeline);

/// Runs it on the caller's threads, and returns a hash of all its output.
std::string run_and_hash(const Work& work, const graph::Resources& resources);

struct Measurement {
  int threads = 1;
  double wall_s = 0;
  double cpu_s = 0;
  std::size_t peak_bytes = 0;  ///< The process's resident memory.
  std::string hash;
  /// How long each node's calls lasted. Cores that help inside a call are not counted again.
  std::map<std::string, double> node_s;
  double sequencer_s = 0;
  double ends_s = 0;    ///< Before the first node starts and after the last has ended.
  double locked_s = 0;  ///< Reporting progress and messages, which holds the run's only mutex.

  double serial_s() const { return sequencer_s + ends_s; }
};

/// One run on so many threads. Its spans go to `timeline`, which must be new.
Measurement measure(const Work& work, int threads, graph::Resources resources,
                    graph::Timeline& timeline);

}  // namespace earmark::bench
