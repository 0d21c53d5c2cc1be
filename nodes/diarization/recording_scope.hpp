#pragma once

#include "graph/system.hpp"
#include "nodes/diarization/diarization.hpp"

namespace earmark::diarization {

/// The pipeline's output of segments, among a window's values. Throws if it has no such output.
const Segments& segments_among(const graph::Values& values, const graph::Pipeline& pipeline);

/// Whether one of its recording nodes has the option `speakers`.
bool takes_speaker_count(const graph::Pipeline& pipeline);

/// Has it find that many talkers in each window. Throws unless it takes a count.
graph::System with_speaker_count(graph::System system, int count);

}  // namespace earmark::diarization
