#include "apps/search/speakers/printer.hpp"

#include <algorithm>
#include <cmath>

#include "nodes/audio/channel_reader.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/decoding_rate.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/numeric/parallel.hpp"
#include "nodes/sad/energy.hpp"

namespace earmark::speakers {
namespace {

double speech_seconds(const audio::Waveform& audio) {
  const sad::Speech speech = sad::detect_by_energy(features::log_energy(audio));
  return static_cast<double>(std::ranges::count(speech.frames, 1)) * speech.shift_s;
}

/// Hashing is serial, so for a long recording it is done while other cores do the `work`.
void hash_beside(const audio::Source& source, std::string& hash, const auto& work) {
  const std::size_t size = source.samples ? source.samples->samples.size() : source.bytes->size();
  numeric::for_each_block(2, size > 4'000'000 ? 1 : 2, [&](std::size_t begin, std::size_t end) {
    if (begin == 0) work();
    if (end == 2) hash = audio::content_hash(source);
  });
}

Turns within(const Turns& turns, double start_s, double end_s) {
  Turns inside = without(turns, {{-1, start_s}, {end_s, HUGE_VAL}});
  if (inside.empty()) graph::fail("none of the speaker's turns is in the audio's time span");
  return inside;
}

}  // namespace

bool is_lack_of_speech(std::string_view failure) {
  return failure.starts_with("no speech") || failure.starts_with("too short");
}

Printer::Printer(graph::System system, graph::Observer& observer)
    : system_(std::move(system)),
      observer_(observer),
      chain_(system_, system_.pipeline.snapshot_cut(), resources_),
      fingerprint_(system_.snapshot_fingerprint()),
      rate_hz_(audio::decoding_rate_hz(system_.pipeline)) {}

Sample Printer::take(audio::Waveform speech) const {
  const audio::Source source{.samples = std::make_shared<audio::Waveform>(std::move(speech))};
  const graph::Segment segment{.source = source};
  graph::Envelope envelope;
  Sample sample;
  hash_beside(source, sample.origin.sound, [&] {
    for (const graph::Step& step : chain_.steps({&segment, 1}, true)) step(envelope);
  });
  sample.print = envelope.snapshot;
  sample.speech_s = speech_seconds(*source.samples);
  sample.remarks = std::move(envelope.notes.messages);
  sample.failure = std::move(envelope.failure);
  return sample;
}

Sample Printer::take_or_throw(const Excerpt& excerpt) const {
  audio::Source source = excerpt.source;
  source.bytes = audio::bytes_of(source);
  Turns turns = excerpt.turns;
  if (!turns.empty()) {
    turns = within(turns, source.start_s, source.end_s.value_or(HUGE_VAL));
    source.start_s = turns.front().start_s;
    source.end_s = turns.back().end_s;
  }
  std::vector<std::string> remarks;
  int side = 0;
  std::string content;
  audio::Waveform speech;
  hash_beside(source, content, [&] { speech = audio::load(source, rate_hz_, &remarks, &side); });
  const double end_s = source.start_s + speech.seconds();
  if (turns.empty()) {
    turns = {{source.start_s, end_s}};
  } else {
    turns = within(turns, source.start_s, end_s);
    speech = cut(speech, source.start_s, turns);
  }

  Sample sample = take(std::move(speech));
  sample.origin.content = std::move(content);
  sample.origin.turns = std::move(turns);
  sample.origin.side = side;
  sample.remarks.insert(sample.remarks.begin(), remarks.begin(), remarks.end());
  return sample;
}

Sample Printer::take(const Excerpt& excerpt) const {
  Sample sample{.origin = {.side = excerpt.source.channel.value_or(0)}};
  const std::string failure = graph::failure_of([&] { sample = take_or_throw(excerpt); });
  if (!failure.empty()) sample.failure = failure;
  sample.origin.path = excerpt.source.path;
  sample.origin.location = excerpt.location;
  return sample;
}

}  // namespace earmark::speakers
