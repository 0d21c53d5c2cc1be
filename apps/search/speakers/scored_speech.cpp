#include "apps/search/speakers/scored_speech.hpp"

#include <algorithm>
#include <filesystem>

#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/audio/window_node.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/diarization/recording_scope.hpp"

namespace earmark::speakers {
namespace {

/// The recording at a location, which may lead into an archive or to a track.
audio::Source source_at(const std::string& location) {
  if (std::error_code absent;
      std::filesystem::is_regular_file(audio::outermost_file(location), absent)) {
    const auto entry = audio::Walker({location}, {}, audio::Walker::Tracks::named).next();
    if (entry && entry->kind == audio::Entry::Kind::audio) {
      return entry->source.track ? entry->source : audio::track_of(entry->source, 0);
    }
  }
  graph::fail("it can no longer be read");
}

/// The window in which the origin's turns lie.
std::optional<audio::Window> window_of(const audio::Source& source, const Origin& origin,
                                       const Extractor& extractor) {
  audio::WindowReader reader(source, extractor.rate(),
                             audio::window_length_s(extractor.system().pipeline));
  while (!reader.finished()) {
    for (audio::Window& window : reader.next()) {
      if (window.start_s + window.audio.seconds() <= origin.turns.front().start_s) break;
      if (window.channel.value_or(0) == origin.side) return std::move(window);
    }
  }
  return {};
}

/// The hash is of all the talker's turns, and a match may keep only some. Then the window is cut
/// into talkers again.
bool was_scored(const audio::Window& window, const Origin& origin, const graph::System& system) {
  const auto has_hash = [&](double start_s, const Turns& turns) {
    const auto speech =
        std::make_shared<audio::Waveform>(diarization::cut(window.audio, start_s, turns));
    return audio::content_hash(audio::Source{.samples = speech}) == origin.audio_hash;
  };
  if (has_hash(window.start_s, origin.turns)) return true;

  graph::Envelope envelope = envelope_of(window.audio);
  for (const graph::Step& step : graph::recording_steps(system, graph::no_observer()))
    step(envelope);
  if (envelope.failure) return false;
  const auto& plan = diarization::segments_among(envelope.values, system.pipeline);
  return std::ranges::any_of(plan.talkers, [&](const auto& passages) {
    Turns turns;
    for (const diarization::Passage& passage : passages) {
      turns.insert(turns.end(), passage.turns.begin(), passage.turns.end());
    }
    const auto is_theirs = [&](const diarization::Turn& kept) {
      return std::ranges::any_of(turns, [&](const diarization::Turn& turn) {
        return window.start_s + turn.start_s <= kept.start_s &&
               kept.start_s < window.start_s + turn.end_s;
      });
    };
    return std::ranges::all_of(origin.turns, is_theirs) && has_hash(0, turns);
  });
}

}  // namespace

audio::Waveform scored_speech(const graph::System& system, const Origin& origin) {
  const Extractor extractor(system, graph::no_observer());
  audio::Source source = source_at(origin.location);
  source.bytes = audio::bytes_of(source);
  if (audio::content_hash(source) != origin.content)
    graph::fail("it has changed since it was scanned");

  // Stereo of one source was mixed, unless the scan was given a side.
  for (const auto side : {std::optional<int>(), std::optional(origin.side)}) {
    source.channel = side;
    const auto window = window_of(source, origin, extractor);
    if (!window || !was_scored(*window, origin, system)) continue;
    return diarization::cut(window->audio, window->start_s, origin.turns);
  }
  graph::fail("the audio at that time is not what was scored; scan the file with --again");
}

}  // namespace earmark::speakers
