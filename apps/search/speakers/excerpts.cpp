#include "apps/search/speakers/excerpts.hpp"

#include <cmath>

#include "apps/search/speakers/sqlite.hpp"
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

class ExcerptItem : public graph::Item {
 public:
  ExcerptItem(Excerpt excerpt, audio::Rate rate) : sample{std::move(excerpt)}, rate_(rate) {}

  std::shared_ptr<graph::Item> read() override {
    const audio::Source& source = sample.excerpt.source;
    sample.origin = {source.path, sample.excerpt.location, "", source.channel.value_or(0)};
    sample.failure = graph::failure_of([this] { load(); });
    return nullptr;
  }

  std::size_t finish() override {
    for (graph::Envelope& envelope : segments) {
      sample.voiceprint = std::move(envelope.snapshot);
      sample.failure = std::move(envelope.failure);
      std::ranges::move(envelope.notes.messages, std::back_inserter(sample.remarks));
    }
    const auto& member = sample.excerpt.source.bytes;
    return sizeof(*this) + (member ? member->size() : 0) +
           (sample.voiceprint ? sample.voiceprint->size() : 0);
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
    graph::for_each_block(2, source.bytes && source.bytes->size() > 4'000'000 ? 1 : 2,
                          [&](auto begin, auto end) {
                            if (begin == 0)
                              speech = audio::load(source, rate_, &sample.remarks, &origin.side);
                            if (end == 2) origin.content = audio::content_hash(source);
                          });
    const double end_s = source.start_s + speech.seconds();
    origin.turns =
        turns.empty() ? Turns{{source.start_s, end_s}} : within(turns, source.start_s, end_s);
    if (!turns.empty()) speech = diarization::cut(speech, source.start_s, origin.turns);
    graph::Envelope envelope = envelope_of(std::move(speech));
    const AudioFacts facts = facts_of(envelope);
    origin.audio_hash = facts.hash;
    origin.fingerprint = facts.fingerprint;
    sample.speech_s = facts.speech_s;
    segments.push_back(std::move(envelope));
  }

  audio::Rate rate_;
};

}  // namespace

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
    return std::make_shared<ExcerptItem>(std::move(*excerpt), extractor.rate());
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
  ExcerptItem item(std::move(excerpt), extractor.rate());
  item.read();
  for (graph::Envelope& envelope : item.segments) {
    for (const graph::Step& step : extractor.segment_steps()) step(envelope);
  }
  item.finish();
  return std::move(item.sample);
}

}  // namespace earmark::speakers
