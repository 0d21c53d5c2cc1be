#pragma once

#include <string>
#include <vector>

#include "nodes/audio/waveform.hpp"

namespace earmark::diarization {

/// Seconds from the waveform's start.
struct Turn {
  double start_s = 0;
  double end_s = 0;
  bool operator==(const Turn&) const = default;
  void fields(auto& visit) { visit(start_s, end_s); }
};

/// In order and without overlap.
using Turns = std::vector<Turn>;

/// Sorts, and joins those that touch.
Turns tidied(Turns turns);
Turns without(const Turns& turns, const Turns& taken);
double seconds_of(const Turns& turns);

/// The samples of the turns, end to end. `audio` begins at `start_s`.
audio::Waveform cut(const audio::Waveform& audio, double start_s, const Turns& turns);

/// Where the `parts` of audio that was cut to `turns` are in the whole.
Turns uncut(const Turns& parts, const Turns& turns);

/// Such as "7.5 s at 0.0-4.5, 9.0-12.0". Only the first few turns are named.
std::string described(const Turns& turns);

}  // namespace earmark::diarization
