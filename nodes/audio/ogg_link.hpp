#pragma once

#include <vector>

#include "nodes/audio/blob.hpp"

namespace earmark::audio {

/// Time for which a stream has no packets.
struct Gap {
  double after_s = 0;  ///< Of decoded audio, without the earlier gaps.
  double length_s = 0;
};

/// One of the recordings that an Ogg file chains together (RFC 3533).
struct OggLink {
  std::uint64_t size = 0;
  int streams = 0;
  int audio_streams = 0;
  bool has_end = false;
  bool has_hole = false;  ///< Pages are damaged or missing.

  /// Whether it is one stream of Opus or Vorbis, whose clock never jumps. Only then is the rest
  /// set.
  bool is_timed = false;
  std::vector<Gap> gaps;
  double decoded_s = 0;
};

/// Reads every page of the first link, and decodes none.
OggLink first_ogg_link(const Slice& file);

/// The first link's audio streams, from its first pages alone.
int count_ogg_tracks(const Slice& file);

}  // namespace earmark::audio
