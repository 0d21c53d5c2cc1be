#pragma once

#include <cstdint>

// What earmark refuses to read. docs/audio.md lists these.
namespace earmark::audio {

inline constexpr int max_channels = 26;  ///< Sides A to Z.
inline constexpr int max_rate_hz = 768'000;
/// Held by load(): 4 hours at 8 kHz, in 461 MB. WindowReader has no limit.
inline constexpr std::uint64_t max_loaded_samples = 4ULL * 3600 * 8000;
/// An archive member or a pipe, either of which may need a temporary file.
inline constexpr std::uint64_t max_stream_bytes = 16ULL << 30;
inline constexpr int max_archive_depth = 4;
/// A longer step in a recording's timestamps is a clock that was set, and is not filled.
inline constexpr int max_gap_s = 6 * 3600;

}  // namespace earmark::audio
