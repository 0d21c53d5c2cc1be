#pragma once

#include <vector>

#include "nodes/diarization/clustering.hpp"
#include "nodes/diarization/diarization.hpp"

namespace earmark::diarization {

/// Clustering compares all pairs of turns, so longer recordings go through in windows.
inline constexpr double max_window_s = 900;

/// Tells apart the talkers on one side of a recording, knowing none of them, and lists them in
/// order of appearance. A turn runs on through pauses of up to 2 s. Silence, steady noise and tones
/// give no voice. Talkers who speak at once, or for only a few seconds in all, are seldom told
/// apart, and one word said over and over can come out as a voice of its own.
/// Throws for audio under 8 kHz or longer than `max_window_s`.
std::vector<Talker> find_voices(const audio::Waveform& audio, const ClusterOptions& options = {});

}  // namespace earmark::diarization
