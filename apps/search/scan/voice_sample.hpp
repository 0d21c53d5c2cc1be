#pragma once

#include "apps/search/scan/extraction.hpp"

namespace earmark::scan {

/// `system`, having met the people in up to 600 voices that are drawn evenly from the first 3,000
/// that the paths hold. Files that fail go to the observer. Throws when they are too few.
graph::System fit_unlabelled(const graph::System& system, const std::vector<std::string>& paths,
                             const graph::Resources& resources);

}  // namespace earmark::scan
