#pragma once

#include <filesystem>

#include "apps/search/scan/findings.hpp"

namespace earmark::scan {

/// A page with each speaker's recordings, best first, their timelines, a player and the failures.
/// It holds no audio: it links to the files by their path from `folder`, where it is to be saved.
std::string report_page(std::span<const FileResult> results, const Tally& tally,
                        const std::filesystem::path& folder);

}  // namespace earmark::scan
