#include "apps/search/scan/window_item.hpp"

#include "graph/hash.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/diarization/recording_scope.hpp"
#include "nodes/diarization/reuse.hpp"

namespace earmark::scan {
namespace {

/// Empty for audio with too little speech. Any other failure is the recording's.
std::string voiceprint_in(const graph::Envelope& envelope) {
  if (envelope.failure.kind == graph::Failure::Kind::unusable) {
    graph::fail("{}", envelope.failure.message);
  }
  return envelope.snapshot ? *envelope.snapshot : "";
}

}  // namespace

std::shared_ptr<graph::Item> WindowItem::read() {
  const std::shared_ptr<OpenRecording> open = std::move(open_);
  if (arrival.recording->kind != audio::Entry::Kind::audio || !arrival.failure.empty() ||
      extraction_.hooks.should_stop()) {
    return nullptr;
  }
  const graph::Span span(*extraction_.resources.observer, "(read)");
  arrival.failure = graph::failure_of([&] { read_from(*open); }).message;
  if (!arrival.window || arrival.window->is_last) return nullptr;
  return std::make_shared<WindowItem>(extraction_, open, *number_ + 1);
}

void WindowItem::read_from(OpenRecording& open) {
  audio::Source& source = open.source;
  if (!number_) {
    source.bytes = audio::bytes_of(source);
    open.recording->content = audio::content_hash(source);
    number_ = extraction_.hooks.first_needed(*open.recording);
    if (!number_) return;
  }
  std::string key;
  if (graph::Cache* cache = extraction_.resources.cache) {
    // A headerless file's extension says how its bytes are read.
    key = graph::hash_of(extraction_.fingerprint, open.recording->content,
                         audio::extension_of(source.path), source.channel, *number_,
                         extraction_.hooks.wants_voices);
    if (const auto kept = cache->find(window_cache_kind, key)) {
      arrival.window = graph::from_bytes<WindowVoices>(*kept);
      return;
    }
  }
  if (!open.reader) open.reader.emplace(source, extraction_.extractor.rate(), extraction_.window_s);
  for (; open.decoded < *number_; ++open.decoded) open.reader->next();
  std::vector<audio::Window> channels = open.reader->next();
  ++open.decoded;

  WindowVoices& window = arrival.window.emplace(WindowVoices{*number_});
  window.is_last = open.reader->finished();
  if (window.is_last) window.remarks = open.reader->remarks();
  cache_key_ = key;
  for (audio::Window& channel : channels) {
    window.start_s = channel.start_s;
    window.seconds = channel.audio.seconds();
    window.sides = channel.channel.value_or(0) + 1;
    windows.push_back(speakers::envelope_of(std::move(channel.audio)));
    sides_.push_back({{channel.channel.value_or(0)}});
  }
}

void WindowItem::cut(std::size_t window) {
  graph::Envelope& envelope = windows[window];
  const auto audio = std::any_cast<const audio::Source&>(envelope.segment->source).samples;
  envelope.segment = nullptr;
  const graph::Values values = std::exchange(envelope.values, {});
  if (envelope.failure) return;

  const graph::Span span(*extraction_.resources.observer, "(cut)");
  const graph::Pipeline& pipeline = extraction_.extractor.system().pipeline;
  const auto& plan = diarization::segments_among(values, pipeline);
  const auto add_segment = [&](std::size_t talker, const speakers::Turns& turns) -> auto& {
    graph::Envelope segment = speakers::envelope_of(diarization::cut(*audio, 0, turns));
    segment.values = diarization::reused_values(plan.diarization.talkers[talker], turns, pipeline);
    return envelope.segments.emplace_back(std::move(segment));
  };
  Side& side = sides_[window];
  side.talkers.diarization = plan.diarization;
  if (!extraction_.hooks.wants_voices) return;
  side.talkers.fingerprint = plan.fingerprint;
  for (std::size_t talker = 0; talker < plan.talkers.size(); ++talker) {
    const std::vector<diarization::Passage>& passages = plan.talkers[talker];
    if (passages.empty()) continue;
    Voice& voice = side.voices.emplace_back(Voice{side.talkers.side, talker});
    auto& is_checked = side.is_checked.emplace_back();
    for (const diarization::Passage& passage : passages) {
      voice.passages.push_back({passage.turns});
      is_checked.push_back(passage.is_checked_alone);
      if (passage.is_checked_alone) add_segment(talker, passage.turns);
    }
    const speakers::AudioFacts facts = speakers::facts_of(add_segment(talker, voice.turns()));
    voice.audio_hash = facts.hash;
    voice.fingerprint = facts.fingerprint;
    voice.speech_s = facts.speech_s;
  }
}

/// A passage or a voice with too little speech for the pipeline is left out.
void WindowItem::collect(Side& side, graph::Envelope& window) {
  voiceprint_in(window);
  WindowVoices& found = *arrival.window;
  auto segment = window.segments.begin();
  for (std::size_t v = 0; v < side.voices.size(); ++v) {
    Voice& voice = side.voices[v];
    std::vector<PassageVoiceprint> spoken;
    for (std::size_t p = 0; p < voice.passages.size(); ++p) {
      PassageVoiceprint& passage = voice.passages[p];
      if (side.is_checked[v][p] && (passage.voiceprint = voiceprint_in(*segment++)).empty())
        continue;
      for (diarization::Turn& turn : passage.turns) {
        turn = {found.start_s + turn.start_s, found.start_s + turn.end_s};
      }
      spoken.push_back(std::move(passage));
    }
    voice.passages = std::move(spoken);
    voice.voiceprint = voiceprint_in(*segment++);
  }
  std::erase_if(side.voices, [](const Voice& voice) {
    return voice.voiceprint.empty() || voice.passages.empty();
  });

  const double least_s = found.number == 0 ? std::min(extraction_.window_s, rate_period_s) : 0;
  const double allowance = std::max(found.seconds, least_s) / rate_period_s;
  if (!side.voices.empty()) found.allowance += allowance;
  for (Voice& voice : side.voices) {
    voice.comparisons = static_cast<double>(side.voices.size()) / allowance;
    voice.number = std::ssize(found.voices);
    found.voices.push_back(std::move(voice));
  }
  found.talkers.push_back(std::move(side.talkers));
}

std::size_t WindowItem::finish() {
  const graph::Failure failure = graph::failure_of([&] {
    for (std::size_t i = 0; i < sides_.size(); ++i) collect(sides_[i], windows[i]);
  });
  windows.clear();
  sides_.clear();
  if (failure) {
    arrival.failure = failure.message;
    arrival.window.reset();
  } else if (!cache_key_.empty()) {
    extraction_.resources.cache->keep(window_cache_kind, cache_key_,
                                      graph::to_bytes(*arrival.window));
  }
  constexpr std::size_t bytes_per_recording = 1024;
  graph::ByteWriter measure;
  measure(arrival.window);
  return bytes_per_recording + measure.size();
}

}  // namespace earmark::scan
