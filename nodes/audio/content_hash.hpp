#pragma once

#include <string>

#include "nodes/audio/source.hpp"

namespace earmark::audio {

/// XXH3-128 of a file's bytes, as 32 hexadecimal digits. An error starts with the path.
std::string content_hash(const std::string& path);

/// The same for a file, an archive member or a pipe with the same bytes, whatever the side and
/// span. Tracks after the first have hashes of their own. A command is run for it.
std::string content_hash(const Source& source);

}  // namespace earmark::audio
