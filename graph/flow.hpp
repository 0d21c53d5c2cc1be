#pragma once

#include <functional>
#include <span>

#include "graph/in_order.hpp"
#include "graph/parallel.hpp"
#include "graph/resources.hpp"
#include "graph/span.hpp"

// The oneTBB flow graph that every command runs on:
//
//   source -> limiter -> read -> recording steps -> fan out -> segment steps
//                ^        ^                                        | ready
//                '--------'-- token, next part -- sequencer (serial) <-'
//                                                  turn |  ^ done
//                                                      strands
namespace earmark::graph {

/// Gives the first part of the next input, or null at the end. It need not end. It is called by
/// one thread at a time, when the limiter has room.
using Source = std::function<std::shared_ptr<Item>()>;

/// Each step is a node of the graph.
struct Stages {
  std::span<const Step> recording;
  std::span<const Step> segment;
};

void run_flow(const Source& source, Stages stages, Sequencer& sequencer, Observer& observer);

/// A source of these of a job's segments. The spans must outlive it.
Source listed_source(std::span<const Segment> segments, std::span<const SegmentId> order);

/// Runs a source of `T`s, and hands them to `sink` in order; see InOrder for `interval`.
template <class T>
void run_in_order(const Source& source, Stages stages, const Resources& resources,
                  std::chrono::milliseconds interval,
                  const std::function<void(std::span<T* const>)>& sink) {
  constexpr std::size_t waiting_bytes_per_thread = 8 << 20;
  const std::size_t threads = thread_count();
  InOrder sequencer(
      {threads + 1, std::min(resources.memory_bytes, waiting_bytes_per_thread * threads), interval},
      [&](std::span<const std::shared_ptr<Item>> items) {
        std::vector<T*> own;
        own.reserve(items.size());
        for (const auto& item : items) own.push_back(static_cast<T*>(item.get()));
        sink(own);
      });
  run_flow(source, stages, sequencer, *resources.observer);
}

}  // namespace earmark::graph
