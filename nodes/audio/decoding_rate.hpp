#pragma once

#include "graph/pipeline.hpp"
#include "nodes/audio/rate.hpp"

namespace earmark::audio {

/// The rate that serves all the pipeline's `audio.decode` nodes. Throws if it has none.
Rate decoding_rate(const graph::Pipeline& pipeline);

}  // namespace earmark::audio
