#pragma once

#include "apps/search/scan/extraction.hpp"

namespace earmark::scan {

/// Prints of up to 600 voices, drawn evenly from the first 3,000 that the paths hold, to fit a
/// system to. The same audio_hash counts once. Files that fail go to the observer.
std::vector<graph::Segment> sample_voices(const std::vector<std::string>& paths,
                                          const graph::System& system,
                                          const graph::Resources& resources);

}  // namespace earmark::scan
