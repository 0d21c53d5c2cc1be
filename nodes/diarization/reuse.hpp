#pragma once

#include "graph/pipeline.hpp"
#include "nodes/diarization/diarization.hpp"

namespace earmark::diarization {

/// The values that a segment of these `turns` of the talker starts with. If a recording node has
/// embedded that speech with a segment node's network, the mean of those embeddings is the segment
/// node's value, so that it does not run. Otherwise there are none.
graph::Values reused_values(const Talker& talker, const Turns& turns,
                            const graph::Pipeline& pipeline);

}  // namespace earmark::diarization
