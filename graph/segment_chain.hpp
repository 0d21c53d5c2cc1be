#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/bound_node.hpp"
#include "graph/flow.hpp"

// A system's nodes as steps of the flow. Each value is freed after its last reader. The system and
// the resources must outlive the steps.
namespace earmark::graph {

std::vector<Step> recording_steps(const System& system, Observer& observer);

enum class Snapshots { drop, keep };

/// The segment nodes before position `end`, after a step that starts from the segment's snapshot
/// or the cache where it can.
std::vector<Step> segment_steps(const System& system, std::size_t end, const Resources& resources,
                                Snapshots snapshots = Snapshots::drop);

/// Tells the observer of a segment's notes and failure.
Step reporting_step(Observer& observer);

/// Takes one segment through the steps on the calling thread; throws its failure.
Values prepare(std::span<const Step> steps, Segment segment);

/// How far to take a segment: to its snapshot, or through every segment node.
enum class Prepare { snapshots, values };

/// Runs the segment scope alone. `deliver` gets each envelope once, on any thread, failed ones too.
void prepare_segments(const System& system, std::span<const Segment> segments, Prepare goal,
                      const Resources& resources, const Step& deliver);

}  // namespace earmark::graph
