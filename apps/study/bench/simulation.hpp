#pragma once

#include "apps/study/bench/measure.hpp"

namespace earmark::bench {

struct Simulation {
  int threads = 0;
  double slowdown = 1;
  double waiting_s = 0;  ///< What the nodes were to wait, in all.
  double wall_s = 0;
  std::string hash;

  double efficiency() const { return waiting_s / (threads * wall_s); }
};

/// Shows how the graph would use more cores than there are. One run records what each call of each
/// node costs and gives. Then the real graph runs on `threads`, with nodes that wait as long and
/// give the same numbers. Every wait is longer by one factor, so that the engine's own work fits on
/// the real cores; so are the serial parts, which are taken from `measured`.
///
/// It says nothing of memory bandwidth or caches, and no call is shared between threads.
Simulation simulate(const Work& work, int threads, const Measurement& measured);

}  // namespace earmark::bench
