#pragma once

#include "graph/pipeline.hpp"

namespace earmark::audio {

/// The length of the windows that the pipeline's `audio.window` node asks for. Throws without one.
double window_length_s(const graph::Pipeline& pipeline);

void add_window_node(graph::Registry& registry);

}  // namespace earmark::audio
