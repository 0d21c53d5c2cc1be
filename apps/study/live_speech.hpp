#pragma once

#include <span>

#include "graph/job.hpp"
#include "graph/resources.hpp"

namespace earmark::study {

/// Has the segments of a job leave out recorded prompts and music, which would make strangers who
/// share them alike. So that clean lists cost little, it first looks at a sample of the segments,
/// which is all of a short list, and at the others only if it finds either there. It comes before
/// the segments are identified, and tells the observer what it did.
void keep_to_live_speech(std::span<graph::Segment> segments, const graph::Resources& resources);

}  // namespace earmark::study
