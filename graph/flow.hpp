#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graph/pipeline.hpp"
#include "graph/scheduler.hpp"

// The oneTBB flow graph:
//
//   ids -> limiter -> step -> ... -> step --ready--> sequencer (serial) --turn--> strand
//             ^------------ token -----'                 ^----------- done ---------'
namespace earmark::graph {

/// One segment on its way through the segment nodes.
struct Envelope {
  SegmentId id{};
  Values values;
  std::size_t next_node = 0;  ///< Nodes before it have run, or their values came from a snapshot.
  Notes notes;
  std::string failure;  ///< Once set, the remaining nodes are passed over.
  Snapshot snapshot;
};

/// What a step throws ends the whole run, so an item's own failure goes in its envelope.
using Step = std::function<void(Envelope&)>;

/// Sends each segment through the steps, each of which is a node of the graph.
void run_flow(std::span<const SegmentId> order, std::span<const Step> steps);

/// The same, while `strand` takes the turns that the finished segments make possible.
void run_flow(std::span<const Step> steps, Scheduler& scheduler,
              const std::function<void(const Turn&)>& strand, Observer& observer);

/// Work for any core. What it returns runs in the sequencer, and so needs no lock.
using Task = std::function<std::function<void()>()>;

/// The sequencer and its strands alone, for input that is not known in advance. Whenever a thread
/// is free, `next` gives it a task, or an empty one. It ends when none is running or to be had.
void run_tasks(const std::function<Task()>& next);

/// Runs `work` and all its parallel parts on so many threads; 0 means one per core.
void with_threads(int threads, const std::function<void()>& work);

/// How many threads the caller's parallel work has.
int thread_count();

/// The serial node's name among the spans.
inline constexpr const char* sequencer_span = "(sequencer)";

/// Reports the time until the end of its scope, if the observer wants that.
class Span {
 public:
  Span(Observer& observer, std::string_view node)
      : observer_(observer.wants_spans() ? &observer : nullptr), node_(node) {
    if (observer_ != nullptr) begin_ = Observer::Clock::now();
  }
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (observer_ != nullptr) observer_->span(node_, begin_, Observer::Clock::now());
  }

 private:
  Observer* observer_;
  std::string_view node_;
  Observer::Clock::time_point begin_;
};

}  // namespace earmark::graph
