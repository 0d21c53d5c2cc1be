#pragma once

#include <functional>
#include <span>
#include <vector>

#include "graph/bound_node.hpp"
#include "graph/flow.hpp"
#include "graph/resources.hpp"

namespace earmark::graph {

/// The segment nodes before position `end`, as steps. The arguments must outlive it.
class SegmentChain {
 public:
  SegmentChain(const System& system, std::size_t end, const Resources& resources);

  /// A step per node, between one that starts from the segment's snapshot or the cache where it
  /// can, and one that reports the segment's notes and failure. Each value is freed after its last
  /// reader. With `keep_snapshots`, envelopes carry their snapshots to the end.
  std::vector<Step> steps(std::span<const Segment> segments, bool keep_snapshots = false) const;

  /// Prepares one segment on the calling thread; throws its failure.
  Values prepare(const Segment& segment) const;

  /// The segment's key in a cache; empty when it has no identity.
  std::string key_of(const Segment& segment) const;

 private:
  void load(const Segment& segment, Envelope& envelope) const;
  void run(const BoundNode& node, const Segment& segment, Envelope& envelope) const;
  void take_snapshot(const Segment& segment, Envelope& envelope, bool keep) const;

  const Pipeline& pipeline_;
  const Resources& resources_;
  std::size_t cut_;
  std::string snapshot_fingerprint_;  ///< Empty when the chain ends before the cut.
  std::vector<BoundNode> nodes_;
  std::vector<std::size_t> last_readers_;
};

/// How far to take a segment: to its snapshot, or through every segment node.
enum class Prepare { snapshots, values };

/// Runs the segment scope alone. `deliver` gets each envelope once, on any thread, failed ones too.
void prepare_segments(const System& system, std::span<const Segment> segments, Prepare goal,
                      const Resources& resources, const Step& deliver);

}  // namespace earmark::graph
