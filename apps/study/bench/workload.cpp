#include "apps/study/bench/workload.hpp"

#include <cmath>
#include <numeric>

#include "apps/study/bench/babble.hpp"
#include "graph/bound_node.hpp"
#include "graph/parallel.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/audio/write_wav.hpp"
#include "nodes/channel/line_simulator.hpp"

namespace earmark::bench {
namespace {

constexpr std::size_t segments_per_model = 3;

void add_trials(graph::Job& job) {
  const std::size_t count = job.segments.size();
  for (std::size_t first = 0; first < count; first += segments_per_model) {
    const graph::Segment& enrolled = job.segments[first];
    const auto model = static_cast<graph::ModelId>(job.models.size());
    job.models.push_back({enrolled.name, enrolled.labels, {static_cast<graph::SegmentId>(first)}});
    const std::string speaker = graph::label(enrolled.labels, "speaker");
    for (std::size_t step = 1; step <= std::clamp<std::size_t>(count - 1, 1, 75); ++step) {
      const std::size_t tested = (first + step) % count;
      graph::Trial trial{model, static_cast<graph::SegmentId>(tested)};
      if (!speaker.empty()) {
        trial.is_target = speaker == graph::label(job.segments[tested].labels, "speaker");
      }
      job.trials.push_back(trial);
    }
  }
}

/// A segment for each side of the recording's start, as long as one segment may be.
void add_recording(Workload& workload, const audio::Source& source, double most_s,
                   audio::Rate rate) {
  most_s = std::min(most_s, static_cast<double>(audio::max_loaded_samples) / rate.hz);
  audio::WindowReader reader(source, rate, most_s);
  for (const audio::Window& window : reader.next()) {
    audio::Source side = source;
    side.channel = window.channel;
    if (!reader.finished()) side.end_s = window.audio.seconds();
    const std::string suffix = side.channel ? ":" + audio::side_name(*side.channel) : "";
    workload.job.segments.push_back({source.path + suffix, side});
    workload.audio_s += window.audio.seconds();
  }
}

}  // namespace

Workload made_workload(double audio_s, int rate_hz) {
  Workload made{.audio_s = audio_s};
  auto& segments = made.job.segments;
  segments.resize(static_cast<std::size_t>(std::ceil(audio_s / 30)));
  graph::for_each_block(segments.size(), 1, [&](std::size_t call, std::size_t) {
    const std::size_t speaker = call / segments_per_model;
    const std::string name = fmt::format("call{}.wav", call);
    const audio::Waveform sound = babble(speaker, call, audio_s / segments.size(), rate_hz);
    const auto bytes = std::make_shared<audio::Blob>(audio::wav_bytes({&sound, 1}));
    // The lines are names only, so that feature mapping has as many to try as on real calls.
    segments[call] = {name,
                      audio::Source{.path = name, .bytes = bytes},
                      {{"speaker", std::to_string(speaker)},
                       {"gender", has_high_voice(speaker) ? "f" : "m"},
                       {"line", std::string(channel::line_kind_names[call % 4])}}};
  });
  for (const graph::Segment& segment : segments) {
    made.held_bytes += std::any_cast<const audio::Source&>(segment.source).bytes->size();
  }
  add_trials(made.job);
  return made;
}

Workload found_workload(const std::vector<std::string>& paths, double most_s, audio::Rate rate,
                        graph::Observer& observer) {
  Workload found;
  audio::Walker walker(paths);
  while (most_s - found.audio_s >= 1) {
    const auto entry = walker.next();
    if (!entry) break;
    if (entry->kind == audio::Entry::Kind::skipped) continue;
    const std::string cause =
        entry->kind == audio::Entry::Kind::failed
            ? entry->cause
            : graph::failure_of([&] {
                add_recording(found, entry->source, most_s - found.audio_s, rate);
              }).message;
    if (!cause.empty()) observer.failure(entry->source.path, cause);
  }
  if (found.job.segments.empty()) graph::fail("found no audio in {}", graph::join(paths));
  add_trials(found.job);
  return found;
}

Workload listed_workload(graph::Job job, audio::Rate rate) {
  std::vector<double> lengths_s(job.segments.size());
  graph::for_each_block(lengths_s.size(), 1, [&](std::size_t i, std::size_t) {
    const auto& source = std::any_cast<const audio::Source&>(job.segments[i].source);
    // The timed run reports a failure.
    graph::failure_of([&] { lengths_s[i] = audio::load(source, rate).seconds(); });
  });
  return {std::move(job), std::accumulate(lengths_s.begin(), lengths_s.end(), 0.0)};
}

}  // namespace earmark::bench
