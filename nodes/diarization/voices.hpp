#pragma once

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

struct Voice {
  std::vector<Turn> turns;  ///< In order, never empty, and overlapping no turn of any voice.
  bool operator==(const Voice&) const = default;
};

/// Clustering compares all pairs of turns, so longer recordings go through in windows.
inline constexpr double max_window_s = 900;

/// Tells apart the talkers on one side of a recording, knowing none of them, and lists them in
/// order of appearance. A turn runs on through pauses of up to 2 s. Silence, steady noise and tones
/// give no voice. Talkers who speak at once, or for only a few seconds in all, are seldom told
/// apart, and one word said over and over can come out as a voice of its own.
/// Throws for audio under 8 kHz or longer than `max_window_s`.
std::vector<Voice> find_voices(const audio::Waveform& audio);

}  // namespace earmark::diarization
