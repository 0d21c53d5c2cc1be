#include "apps/search/scan/batch.hpp"

#include <utility>

#include "apps/search/scan/ledger.hpp"

namespace earmark::scan {
namespace {

constexpr std::size_t bytes_per_release = 2 << 20;

}  // namespace

bool Batch::is_complete() const {
  return (places_.size() >= options_.least_voices && speech_s_ >= options_.least_speech_s) ||
         voices_ >= options_.most_voices || held_.size() >= options_.most_arrivals;
}

void Batch::add(Arrival arrival, bool is_new) {
  const std::optional<WindowVoices> window = std::exchange(arrival.window, std::nullopt);
  Held& held = held_.emplace_back(Held{std::move(arrival)});
  if (!window) return;
  held.window = disk_.write(graph::to_bytes(*window));
  windows_.push_back(window_key(*held.arrival.recording, window->number));
  for (std::size_t i = 0; is_new && i < window->voices.size(); ++i) {
    const Voice& voice = window->voices[i];
    ++voices_;
    if (places_.try_emplace(voice.audio_hash, Place{held_.size() - 1, i}).second) {
      speech_s_ += seconds_of(voice.turns());
    }
  }
}

std::vector<graph::Snapshot> Batch::sample() const {
  std::vector<graph::Snapshot> voiceprints;
  for (const auto& [audio_hash, place] : places_) {
    if (voiceprints.size() == options_.sampled_voices) break;
    auto window = graph::from_bytes<WindowVoices>(disk_.read(held_[place.held].window.value()));
    voiceprints.push_back(
        std::make_shared<std::string>(std::move(window.voices[place.voice].voiceprint)));
  }
  return voiceprints;
}

void Batch::release(const std::function<void(std::span<Arrival>)>& take) {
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
