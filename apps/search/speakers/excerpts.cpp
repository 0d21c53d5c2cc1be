#include "apps/search/speakers/excerpts.hpp"

#include <cmath>

#include "apps/search/speakers/sqlite.hpp"
#include "apps/search/speakers/voices.hpp"
#include "nodes/audio/channel_reader.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/audio/walker.hpp"

namespace earmark::speakers {
namespace {

Turns within(const Turns& turns, double start_s, double end_s) {
  Turns inside = without(turns, {{-1, start_s}, {end_s, HUGE_VAL}});
  if (inside.empty()) graph::fail("none of the speaker's turns is in the audio's time span");
  return inside;
}

/// Drops the voices that are too short for the pipeline. A sample with one left becomes that one.
void settle_voices(Sample& sample) {
  std::vector<Sample> usable;
  for (Sample& voice : sample.voices) {
    if (voice.failure.kind == graph::Failure::Kind::nothing_to_use) continue;
    if (voice.failure) sample.failure = voice.failure;
    usable.push_back(voice);
  }
  if (usable.empty()) sample.failure = sample.voices.at(0).failure;
  sample.voices = sample.failure ? std::vector<Sample>() : std::move(usable);
  if (sample.voices.size() == 1) sample = sample_of_voice(sample, sample.voices[0]);
}

class ExcerptItem : public graph::Item {
 public:
  ExcerptItem(Excerpt excerpt, const Extractor& extractor)
      : sample{std::move(excerpt)}, extractor_(extractor) {}

  std::shared_ptr<graph::Item> read() override {
    const audio::Source& source = sample.excerpt.source;
    sample.origin = {source.path, sample.excerpt.location, "", source.channel.value_or(0)};
    sample.failure = graph::failure_of([this] { load(); });
    return nullptr;
  }

  std::size_t finish() override {
    std::size_t size =
        sizeof(*this) + (sample.excerpt.source.bytes ? sample.excerpt.source.bytes->size() : 0);
    for (std::size_t i = 0; i < segments.size(); ++i) {
      Sample& voice = sample.voices[i];
      voice.voiceprint = std::move(segments[i].snapshot);
      voice.failure = std::move(segments[i].failure);
      std::ranges::move(segments[i].notes.messages, std::back_inserter(sample.remarks));
      if (voice.voiceprint) size += voice.voiceprint->size();
    }
    if (!sample.failure) settle_voices(sample);
    return size;
  }

  Sample sample;

 private:
  void load() {
    audio::Source source = sample.excerpt.source;
    if (!source.samples) source.bytes = audio::bytes_of(source);
    Origin& origin = sample.origin;
    Turns turns = sample.excerpt.turns;
    if (!turns.empty()) {
      turns = within(turns, source.start_s, source.end_s.value_or(HUGE_VAL));
      source.start_s = turns.front().start_s;
      source.end_s = turns.back().end_s;
    }
    audio::Waveform speech;
    // Hashing is serial, so for a long recording it is done while other cores decode.
    graph::for_each_block(
        2, source.bytes && source.bytes->size() > 4'000'000 ? 1 : 2, [&](auto begin, auto end) {
          if (begin == 0)
            speech = audio::load(source, extractor_.rate(), &sample.remarks, &origin.side);
          if (end == 2) origin.content = audio::content_hash(source);
        });
    const double end_s = source.start_s + speech.seconds();
    origin.turns =
        turns.empty() ? Turns{{source.start_s, end_s}} : within(turns, source.start_s, end_s);
    if (!turns.empty()) speech = diarization::cut(speech, source.start_s, origin.turns);
    if (sample.excerpt.is_trusted) return add_voice(1, origin.turns, std::move(speech));
    Voices found = voices_in(speech, extractor_);
    if (found.voices.empty()) {
      throw graph::NothingToUse(
          speech.seconds() < 1
              ? fmt::format("too short: no speech was found in {:.2f} s", speech.seconds())
              : "no speech: it holds only silence, noise, tones or music");
    }
    if (found.voices.size() == 1) {
      // Clean audio stays whole, so that it gives the voiceprint that it has in a trial list.
      const Turns sounds = sounds_outside(found.voices[0].turns, speech);
      if (sounds.empty()) return add_voice(found.voices[0].number, origin.turns, std::move(speech));
      sample.remarks.push_back("left out music or other sound: " +
                               described(uncut(sounds, origin.turns)));
    }
    sample.voices_fingerprint = std::move(found.fingerprint);
    for (const auto& [number, own] : found.voices) {
      add_voice(number, uncut(own, origin.turns), diarization::cut(speech, 0, own));
    }
  }

  void add_voice(int number, Turns turns, audio::Waveform speech) {
    Sample& voice = sample.voices.emplace_back(Sample{.origin = sample.origin, .voice = number});
    const AudioFacts facts = facts_of(segments.emplace_back(envelope_of(std::move(speech))));
    voice.origin.turns = std::move(turns);
    voice.origin.audio_hash = facts.hash;
    voice.origin.fingerprint = facts.fingerprint;
    voice.speech_s = facts.speech_s;
  }

  const Extractor& extractor_;
};

}  // namespace

Sample sample_of_voice(const Sample& whole, const Sample& voice) {
  Sample alone = voice;
  alone.excerpt = whole.excerpt;
  alone.remarks = whole.remarks;
  return alone;
}

Excerpts walk_excerpts(std::vector<std::string> paths, TimeSpan span,
                       const std::filesystem::path& database, graph::Observer& observer) {
  const Locator locate(paths);
  const auto admit = [database](const std::string& path) { return !is_file_of(database, path); };
  const auto walker =
      std::make_shared<audio::Walker>(std::move(paths), admit, audio::Walker::Tracks::named);
  return [walker, locate, span, &observer, found = std::size_t{0},
          skipped = std::size_t{0}]() mutable -> std::optional<Excerpt> {
    for (; auto entry = walker->next(); ++skipped) {
      if (entry->kind == audio::Entry::Kind::skipped) continue;
      audio::Source& source = entry->source;
      source.fault = entry->cause;
      source.start_s = span.start_s;
      source.end_s = span.end_s;
      observer.progress("files", ++found, 0);
      return Excerpt{source, locate(source.path)};
    }
    if (found == 0) graph::fail("there is no audio in what was given");
    if (skipped > 0)
      observer.note("Skipped " + graph::counted(skipped, "file") + " that held no audio");
    return {};
  };
}

void extract_samples(const Excerpts& excerpts, const Extractor& extractor,
                     const graph::Resources& resources,
                     const std::function<void(std::vector<Sample>)>& take) {
  const auto source = [&]() -> std::shared_ptr<graph::Item> {
    std::optional<Excerpt> excerpt = excerpts();
    if (!excerpt) return nullptr;
    return std::make_shared<ExcerptItem>(std::move(*excerpt), extractor);
  };
  graph::run_in_order<ExcerptItem>(source, {.segment = extractor.segment_steps()}, resources,
                                   commit_interval, [&](auto items) {
                                     std::vector<Sample> samples;
                                     samples.reserve(items.size());
                                     for (auto* item : items)
                                       samples.push_back(std::move(item->sample));
                                     take(std::move(samples));
                                   });
}

Sample extract_sample(Excerpt excerpt, const Extractor& extractor) {
  ExcerptItem item(std::move(excerpt), extractor);
  item.read();
  for (graph::Envelope& envelope : item.segments) {
    for (const graph::Step& step : extractor.segment_steps()) step(envelope);
  }
  item.finish();
  return std::move(item.sample);
}

}  // namespace earmark::speakers
