#include "apps/search/scan/opening.hpp"

namespace earmark::scan {
namespace {

/// Short clips often come in a folder for each speaker, so more of them are looked through.
constexpr double ample_speech_s = 2.5 * 3600;
/// These bound the wait in an archive of copies, of very short clips, or with hardly any speech.
constexpr std::size_t most_held_voices = 3000;
constexpr std::size_t most_held_arrivals = 20'000;
/// After an hour, one recording mostly repeats its talkers.
constexpr std::int64_t sampled_windows = 12;
constexpr std::size_t bytes_per_release = 1 << 20;

}  // namespace

bool Opening::is_complete() const {
  return (different_voices_ >= cohort_voices && speech_s_ >= ample_speech_s) ||
         voices_ >= most_held_voices || held_.size() >= most_held_arrivals;
}

void Opening::add(std::vector<Arrival> arrivals) {
  for (Arrival& arrival : arrivals) {
    const std::optional<WindowVoices> window = std::exchange(arrival.window, std::nullopt);
    Held& held = held_.emplace_back(Held{std::move(arrival)});
    if (!window) continue;
    held.window = disk_.write(graph::to_bytes(*window));
    for (const Voice& voice : window->voices) {
      if (is_complete()) break;
      ++voices_;
      if (voiceprints_.contains(voice.audio_hash)) continue;
      ++different_voices_;
      if (window->number < sampled_windows)
        voiceprints_[voice.audio_hash] = disk_.write(voice.voiceprint);
      speech_s_ += seconds_of(voice.turns());
    }
  }
}

std::vector<std::string> Opening::sample() const {
  std::vector<std::string> audio_hashes;
  for (const auto& [audio_hash, extent] : voiceprints_) {
    if (audio_hashes.size() < cohort_voices) audio_hashes.push_back(audio_hash);
  }
  return audio_hashes;
}

graph::Snapshot Opening::voiceprint_of(const std::string& audio_hash) const {
  return std::make_shared<std::string>(disk_.read(voiceprints_.at(audio_hash)));
}

void Opening::release(const std::function<void(std::span<Arrival>)>& take) {
  std::vector<Arrival> arrivals;
  std::size_t bytes = 0;
  for (Held& held : held_) {
    Arrival& arrival = arrivals.emplace_back(std::move(held.arrival));
    if (held.window) {
      arrival.window = graph::from_bytes<WindowVoices>(disk_.read(*held.window));
      bytes += held.window->size;
    }
    if (bytes < bytes_per_release && &held != &held_.back()) continue;
    take(arrivals);
    arrivals.clear();
    bytes = 0;
  }
}

}  // namespace earmark::scan
