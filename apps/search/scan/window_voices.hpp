#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/search/speakers/origin.hpp"
#include "graph/job.hpp"
#include "nodes/diarization/diarization.hpp"

// A recording as a series of windows, each with the voiceprints of the talkers in it.
namespace earmark::scan {

/// The length of a side that the false-alarm rate is for.
inline constexpr double rate_period_s = 300;

/// A diarization::Passage, after the segment nodes.
struct PassageVoiceprint {
  speakers::Turns turns;   ///< From the start of the file.
  std::string voiceprint;  ///< Empty for one that is not checked alone.
  void fields(auto& visit) { visit(turns, voiceprint); }
};

/// One talker on one side of a window.
struct Voice {
  int side = 0;
  std::size_t talker = 0;   ///< In the side's diarization.
  std::int64_t number = 0;  ///< In the window. It stays when other voices are left out.
  std::vector<PassageVoiceprint> passages;
  std::string audio_hash;
  std::string voiceprint;
  double comparisons = 1;  ///< For each speaker: the voices on its side, over the side's allowance.
  double speech_s = 0;     ///< Without the pauses in its turns.
  diarization::AudioFingerprint fingerprint;
  bool holds_prompt = false;  ///< In its voiceprint, though not in its turns.

  speakers::Turns turns() const {
    speakers::Turns all;
    for (const auto& passage : passages)
      all.insert(all.end(), passage.turns.begin(), passage.turns.end());
    return all;
  }
  void fields(auto& visit) {
    visit(side, talker, number, passages, audio_hash, voiceprint, comparisons, speech_s,
          fingerprint, holds_prompt);
  }
};

/// A voiceprint that does not own its bytes.
inline graph::Snapshot borrowed(const std::string& bytes) { return {graph::Snapshot(), &bytes}; }

/// What the recording nodes found on one side of a window. Times are from the window's start.
struct SideTalkers {
  int side = 0;
  diarization::Diarization diarization;
  diarization::AudioFingerprint fingerprint;
  void fields(auto& visit) { visit(side, diarization, fingerprint); }
};

struct WindowVoices {
  std::int64_t number = 0;
  double start_s = 0;
  double seconds = 0;
  int sides = 0;
  /// How many times the false-alarm rate it may use: for each side with a voice, its share of
  /// `rate_period_s`. A short recording counts as a whole window.
  double allowance = 0;
  std::vector<Voice> voices;
  bool is_last = false;
  std::vector<std::string> remarks;  ///< On the whole recording, in its last window.
  std::vector<SideTalkers> talkers;  ///< A scan drops them once it has looked for prompts.
  void fields(auto& visit) {
    visit(number, start_s, seconds, sides, allowance, voices, is_last, remarks, talkers);
  }
};

}  // namespace earmark::scan
