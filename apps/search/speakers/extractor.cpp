#include "apps/search/speakers/extractor.hpp"

#include <algorithm>

#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/sad/energy.hpp"

namespace earmark::speakers {

Extractor::Extractor(graph::System system, graph::Observer& observer)
    : system_(std::move(system)),
      resources_{.observer = &observer},
      recording_steps_(graph::recording_steps(system_, observer)),
      steps_(graph::segment_steps(system_, system_.pipeline.snapshot_cut(), resources_,
                                  graph::Snapshots::keep)),
      rate_(audio::decoding_rate(system_.pipeline)) {
  steps_.emplace_back([](graph::Envelope& envelope) {
    envelope.segment = nullptr;
    envelope.values.clear();
  });
}

graph::Envelope envelope_of(audio::Waveform audio) {
  const audio::Source source{.samples = std::make_shared<audio::Waveform>(std::move(audio))};
  return {std::make_shared<graph::Segment>(graph::Segment{.source = source})};
}

AudioFacts facts_of(const graph::Envelope& envelope) {
  const auto& source = std::any_cast<const audio::Source&>(envelope.segment->source);
  const sad::Speech speech = sad::detect_by_energy(features::log_energy(*source.samples));
  constexpr double fingerprinted_s = 900;
  const audio::Waveform& audio = *source.samples;
  return {audio::content_hash(source),
          static_cast<double>(std::ranges::count(speech.frames, 1)) * speech.shift_s,
          audio.seconds() <= fingerprinted_s
              ? diarization::audio_fingerprint(audio)
              : diarization::audio_fingerprint(diarization::cut(audio, 0, {{0, fingerprinted_s}}))};
}

}  // namespace earmark::speakers
