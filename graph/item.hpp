#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "graph/pipeline.hpp"

// What travels through the flow graph.
namespace earmark::graph {

/// One segment, or one channel of a window, on its way through the nodes of its scope.
struct Envelope {
  std::shared_ptr<const Segment> segment;
  SegmentId id{};  ///< In a job.
  Values values;
  std::size_t next_node = 0;  ///< Nodes before it have run, or their values came from a snapshot.
  Notes notes;
  Failure failure;  ///< Once set, the remaining nodes are passed over.
  Snapshot snapshot;
  std::vector<Envelope> segments;  ///< Those that a window was cut into.
};

/// What a step throws ends the whole run, so an item's own failure goes in its envelope.
using Step = std::function<void(Envelope&)>;

/// One part of an input: a listed segment, or a window of a recording with all its channels. Its
/// calls come on any thread, and what they throw ends the run.
class Item {
 public:
  virtual ~Item() = default;

  /// Fills `windows` and `segments`, and returns the input's next part if it has one.
  virtual std::shared_ptr<Item> read() { return nullptr; }
  /// Fills the `segments` of a window that has been through the recording nodes.
  virtual void cut(std::size_t /*window*/) {}
  /// Comes once every segment has been through the segment nodes. Returns about how many bytes
  /// the item holds from then on.
  virtual std::size_t finish() { return 0; }

  std::vector<Envelope> windows;
  std::vector<Envelope> segments;

  // Set by the flow.
  std::size_t input = 0;
  std::size_t part = 0;
  bool is_last = true;
  std::size_t bytes = 0;
};

}  // namespace earmark::graph
