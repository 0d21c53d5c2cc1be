#pragma once

#include <string_view>
#include <vector>

#include "nodes/diarization/agglomeration.hpp"
#include "nodes/diarization/audio_fingerprint.hpp"
#include "nodes/diarization/turns.hpp"

// What recording nodes pass to each other. Times are from the start of the window.
namespace earmark::diarization {

/// Some of a talker's speech, as a segment node's network has embedded it.
struct EmbeddedSpeech {
  Turns turns;
  std::vector<float> embedding;
  bool operator==(const EmbeddedSpeech&) const = default;
  void fields(auto& visit) { visit(turns, embedding); }
};

struct Talker {
  Turns turns;  ///< Never empty.
  /// Links the talker to those of other windows. Only its direction counts, and it may be empty.
  std::vector<float> embedding;
  /// With these, the talker's segments need not be embedded again.
  std::vector<EmbeddedSpeech> utterances;
  bool operator==(const Talker&) const = default;
  void fields(auto& visit) { visit(turns, embedding, utterances); }
};

/// Who spoke when, on one channel of a window.
struct Diarization {
  static constexpr std::string_view port_name = "diarization";
  std::vector<Talker> talkers;  ///< In order of appearance.
  Likeness likeness;            ///< Of their embeddings.
  void fields(auto& visit) { visit(talkers, likeness); }
};

/// Turns of one talker with no other talker between them, or at the same time.
struct Passage {
  Turns turns;
  bool is_checked_alone = false;
  void fields(auto& visit) { visit(turns, is_checked_alone); }
};

/// How a window is cut for the segment nodes. Each talker's passages together are a segment, which
/// finds them best. One of those may be somebody else's, so a passage can also be a segment alone.
struct Segments {
  static constexpr std::string_view port_name = "segments";
  /// In step with those of `diarization`. One who says too little has no passages.
  std::vector<std::vector<Passage>> talkers;
  Diarization diarization;
  AudioFingerprint fingerprint;  ///< Blank outside the turns; empty if the pipeline makes none.
  void fields(auto& visit) { visit(talkers, diarization, fingerprint); }
};

}  // namespace earmark::diarization
