#include "apps/search/speakers/voices.hpp"

#include <cmath>
#include <map>

#include "graph/parallel.hpp"
#include "nodes/audio/window_node.hpp"
#include "nodes/diarization/linking.hpp"
#include "nodes/diarization/recording_scope.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/sad/durations.hpp"
#include "nodes/sad/energy.hpp"

namespace earmark::speakers {
namespace {

/// Shorter sounds are breaths, clicks and the edges of words.
constexpr double least_sound_s = 1;

diarization::Segments segments_in(audio::Waveform window, const Extractor& extractor) {
  graph::Envelope envelope = envelope_of(std::move(window));
  for (const graph::Step& step : extractor.recording_steps()) step(envelope);
  if (envelope.failure.kind == graph::Failure::Kind::nothing_to_use) return {};
  if (envelope.failure) graph::fail("{}", envelope.failure.message);
  return diarization::segments_among(envelope.values, extractor.system().pipeline);
}

}  // namespace

Voices voices_in(const audio::Waveform& audio, const Extractor& extractor) {
  const double window_s = audio::window_length_s(extractor.system().pipeline);
  std::vector<diarization::Segments> windows(std::lround(std::ceil(audio.seconds() / window_s)));
  graph::for_each_block(windows.size(), 1, [&](std::size_t i, std::size_t) {
    windows[i] =
        segments_in(diarization::cut(audio, 0, {{i * window_s, (i + 1) * window_s}}), extractor);
  });
  diarization::TalkerLinker linker;
  for (const diarization::Segments& window : windows) linker.add(window.diarization);
  const std::vector<std::size_t> people = linker.finish();

  Voices found;
  std::map<std::size_t, Turns> turns;
  for (std::size_t i = 0, talker = 0; i < windows.size(); ++i) {
    const double start_s = i * window_s;
    for (const auto& passages : windows[i].talkers) {
      for (const diarization::Passage& passage : passages) {
        for (const diarization::Turn& turn : passage.turns) {
          turns[people[talker]].push_back({start_s + turn.start_s, start_s + turn.end_s});
        }
      }
      ++talker;
    }
    std::vector<std::uint32_t>& words = found.fingerprint.words;
    words.resize(std::lround(start_s / diarization::AudioFingerprint::shift_s));
    words.insert(words.end(), windows[i].fingerprint.words.begin(),
                 windows[i].fingerprint.words.end());
  }
  for (auto& [person, own] : turns) {
    found.voices.push_back({static_cast<int>(person) + 1, tidied(std::move(own))});
  }
  return found;
}

Turns sounds_outside(const Turns& turns, const audio::Waveform& audio) {
  const sad::Speech loud = sad::enforce_durations(
      sad::detect_by_energy(features::log_energy(audio)), {.bridge_ms = 300});
  Turns sounds;
  for (const sad::Run run : sad::runs_of(loud)) {
    sounds.push_back({run.begin * loud.shift_s, run.end * loud.shift_s});
  }
  sounds = without(sounds, turns);
  std::erase_if(sounds,
                [](const auto& sound) { return sound.end_s - sound.start_s < least_sound_s; });
  return sounds;
}

}  // namespace earmark::speakers
