#pragma once

#include <optional>
#include <vector>

#include "nodes/audio/channel_reader.hpp"

namespace earmark::audio {

/// How to make one channel from several that carry one source.
struct Mix {
  std::vector<float> weights;  ///< Negative for an inverted copy, 0 for a delayed or silent one.
  std::vector<double> powers;  ///< Each channel's mean power; 0 for a silent one.

  bool has_silent_channel() const;
  std::vector<float> apply(Channels channels) const;
  /// Whether a later window of the recording still carries one source.
  bool holds_for(const Channels& channels, int rate_hz) const;
};

/// Nothing when the channels are separate sides. They are one source when all that are not silent
/// grow loud and quiet together, and their waveforms correlate at some delay up to 100 ms.
std::optional<Mix> find_mix(const Channels& channels, int rate_hz);

}  // namespace earmark::audio
