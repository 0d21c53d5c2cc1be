#include "apps/search/scan/stretch.hpp"

#include <algorithm>

#include "graph/hash.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::scan {
namespace {

constexpr std::string_view cache_kind = "stretches";

/// Between other talkers, anything shorter is as likely to be the edge of one of their turns.
constexpr double shortest_run_s = 1.5;
constexpr double most_of_voice = 0.8;

std::vector<Voice> voices_as_runs(std::span<const diarization::Voice> found) {
  std::vector<std::pair<diarization::Turn, std::size_t>> order;
  for (std::size_t voice = 0; voice < found.size(); ++voice) {
    for (const diarization::Turn& turn : found[voice].turns) order.emplace_back(turn, voice);
  }
  std::ranges::sort(order, {}, [](const auto& entry) { return entry.first.start_s; });
  std::vector<Voice> voices(found.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::vector<Run>& runs = voices[order[i].second].runs;
    if (i == 0 || order[i].second != order[i - 1].second) runs.emplace_back();
    runs.back().turns.push_back(order[i].first);
  }
  for (Voice& voice : voices) {
    std::erase_if(voice.runs, [&](const Run& run) {
      return voices.size() > 1 && speakers::seconds_of(run.turns) < shortest_run_s;
    });
  }
  return voices;
}

/// The sample has no print when the speech is too little.
speakers::Sample sample_of(const audio::Waveform& audio, const speakers::Turns& turns,
                           const speakers::Printer& printer) {
  speakers::Sample sample = printer.take(speakers::cut(audio, 0, turns));
  if (!sample.print && !speakers::is_lack_of_speech(sample.failure)) {
    graph::fail("{}", sample.failure);
  }
  return sample;
}

/// Leaves the voice without a print when it has too little speech.
void take_prints(Voice& voice, const audio::Waveform& audio, const speakers::Printer& printer) {
  const double voice_s = speakers::seconds_of(voice.turns());
  std::vector<Run> spoken;
  for (Run& run : voice.runs) {
    if (speakers::seconds_of(run.turns) < most_of_voice * voice_s) {
      const graph::Snapshot print = sample_of(audio, run.turns, printer).print;
      if (!print) continue;
      run.print = *print;
    }
    spoken.push_back(std::move(run));
  }
  voice.runs = std::move(spoken);
  if (voice.runs.empty()) return;
  const speakers::Sample sample = sample_of(audio, voice.turns(), printer);
  voice.sound = sample.origin.sound;
  voice.speech_s = sample.speech_s;
  if (sample.print) voice.print = *sample.print;
}

std::vector<Voice> voices_in(const audio::Window& window, const speakers::Printer& printer) {
  std::vector<Voice> voices = voices_as_runs(diarization::find_voices(window.audio));
  numeric::for_each_block(voices.size(), 1, [&](std::size_t i, std::size_t) {
    take_prints(voices[i], window.audio, printer);
    voices[i].side = window.channel.value_or(0);
    for (Run& run : voices[i].runs) {
      for (diarization::Turn& turn : run.turns) {
        turn = {window.start_s + turn.start_s, window.start_s + turn.end_s};
      }
    }
  });
  std::erase_if(voices, [](const Voice& voice) { return voice.print.empty(); });
  return voices;
}

}  // namespace

speakers::Turns Voice::turns() const {
  speakers::Turns all;
  for (const Run& run : runs) all.insert(all.end(), run.turns.begin(), run.turns.end());
  return all;
}

StretchReader::StretchReader(audio::Source source, const speakers::Printer& printer,
                             graph::Cache* cache)
    : source_(std::move(source)), printer_(printer), cache_(cache) {
  source_.bytes = audio::bytes_of(source_);
  content_ = audio::content_hash(source_);
}

RawStretch StretchReader::read(std::int64_t number) {
  RawStretch raw{.stretch = {.number = number}};
  if (cache_ != nullptr) {
    // A headerless file's extension says how its bytes are read.
    const std::string key =
        graph::hash_of(printer_.fingerprint(), voices_version, content_,
                       audio::extension_of(source_.path), source_.channel, number);
    if (const auto bytes = cache_->find(cache_kind, key)) {
      return {graph::from_bytes<Stretch>(*bytes)};
    }
    raw.keep = [cache = cache_, key](const Stretch& heard) {
      cache->keep(cache_kind, key, graph::to_bytes(heard));
    };
  }
  if (!reader_) reader_.emplace(source_, printer_.rate_hz(), stretch_s);
  for (; decoded_ < number; ++decoded_) reader_->next();
  raw.windows = reader_->next();
  ++decoded_;
  raw.stretch.is_last = reader_->finished();
  if (raw.stretch.is_last) raw.stretch.remarks = reader_->remarks();
  return raw;
}

Stretch hear(RawStretch& raw, const speakers::Printer& printer) {
  Stretch& stretch = raw.stretch;
  if (!raw.windows.empty()) {
    stretch.seconds = raw.windows.front().audio.seconds();
    stretch.sides = raw.windows.back().channel.value_or(0) + 1;
  }
  std::vector<std::vector<Voice>> sides(raw.windows.size());
  numeric::for_each_block(sides.size(), 1, [&](std::size_t side, std::size_t) {
    sides[side] = voices_in(raw.windows[side], printer);
    raw.windows[side] = {};
  });

  const double allowance = stretch.number == 0 ? 1 : stretch.seconds / stretch_s;
  for (std::vector<Voice>& voices : sides) {
    if (!voices.empty()) stretch.allowance += allowance;
    for (Voice& voice : voices) {
      voice.looks = static_cast<double>(voices.size()) / allowance;
      stretch.voices.push_back(std::move(voice));
    }
  }
  return std::move(stretch);
}

}  // namespace earmark::scan
