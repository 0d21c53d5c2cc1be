#pragma once

#include <string>
#include <vector>

#include "apps/search/speakers/origin.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/audio/rate.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::speakers {

/// Results gather for this long before they are saved, since each commit waits for the disk.
inline constexpr std::chrono::milliseconds commit_interval{250};

/// A system as far as its voiceprints, which are its snapshots. Thread-safe.
class Extractor {
 public:
  Extractor(graph::System system, graph::Observer& observer);
  Extractor(const Extractor&) = delete;
  Extractor& operator=(const Extractor&) = delete;

  const graph::System& system() const { return system_; }
  audio::Rate rate() const { return rate_; }
  std::span<const graph::Step> recording_steps() const { return recording_steps_; }
  /// They leave each segment's voiceprint in its envelope, and nothing else that is large.
  std::span<const graph::Step> segment_steps() const { return steps_; }

 private:
  graph::System system_;
  graph::Resources resources_;
  std::vector<graph::Step> recording_steps_;
  std::vector<graph::Step> steps_;
  audio::Rate rate_;
};

/// Samples in memory, as a segment or a window for the flow.
graph::Envelope envelope_of(audio::Waveform audio);

/// What is kept on record of the audio that a voiceprint is from.
struct AudioFacts {
  std::string hash;
  double speech_s = 0;                        ///< Without its pauses.
  diarization::AudioFingerprint fingerprint;  ///< Of its first quarter of an hour.
};

/// Of an envelope from envelope_of(), before it sets out.
AudioFacts facts_of(const graph::Envelope& envelope);

}  // namespace earmark::speakers
