#pragma once

#include "graph/system.hpp"

namespace earmark::diarization {

/// Gives a system that scores trials and has no recording nodes, as none of format 1 has, the
/// standard ones. Its snapshots, its models and its fingerprint stay valid.
graph::System with_recording_scope(graph::System system, const graph::Registry& registry);

}  // namespace earmark::diarization
