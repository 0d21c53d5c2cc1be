#pragma once

#include "nodes/audio/blob.hpp"

// The tables of an MPEG transport stream (ISO/IEC 13818-1, 2.4.4).
namespace earmark::audio {

/// Removes from `stream` its first part: the packets up to a change of its programmes or tracks, or
/// up to a file that was joined on.
Slice take_transport_part(Slice& stream);

/// 0 for a table that ends in its right checksum.
std::uint32_t table_checksum(std::string_view table);

}  // namespace earmark::audio
