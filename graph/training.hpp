#pragma once

#include <span>

#include "graph/resources.hpp"
#include "graph/system.hpp"

// Each of these reports the segments that fail to the observer, and goes on without them.
namespace earmark::graph {

/// Walks the segment scope and fits each node on the output of the nodes before it. With a cache,
/// a part whose options and data have not changed is not fitted again.
System train(const Pipeline& pipeline, std::span<const Segment> segments,
             const Resources& resources = {});

bool can_refit(const Pipeline& pipeline);

/// Fits again, on unlabelled segments or their snapshots, the nodes that allow it.
System refit(System system, std::span<const Segment> segments, const Resources& resources = {});

/// Walks the trial scope and fits each node on a job whose trials all have `is_target`.
System calibrate(System system, const Job& development, const Resources& resources = {});

}  // namespace earmark::graph
