#pragma once

#include <vector>

#include "apps/search/speakers/extractor.hpp"
#include "nodes/diarization/audio_fingerprint.hpp"

namespace earmark::speakers {

/// Who talks in audio that is held whole.
struct Voices {
  struct Voice {
    int number = 0;  ///< From 1, as `diarize` numbers them.
    Turns turns;
  };
  std::vector<Voice> voices;  ///< Without those who say too little to have a segment.
  diarization::AudioFingerprint fingerprint;  ///< Empty if the pipeline makes none.
};

/// Takes each window of the audio through the recording nodes, and links their talkers.
Voices voices_in(const audio::Waveform& audio, const Extractor& extractor);

/// What is loud outside the turns, such as music; nothing when that is too little to matter.
Turns sounds_outside(const Turns& turns, const audio::Waveform& audio);

}  // namespace earmark::speakers
