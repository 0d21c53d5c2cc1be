#include "apps/search/scan/voice_sample.hpp"

#include <atomic>
#include <map>

namespace earmark::scan {

std::vector<graph::Segment> sample_voices(const std::vector<std::string>& paths,
                                          const graph::System& system,
                                          const graph::Resources& resources) {
  constexpr std::size_t most_kept = 600;
  constexpr std::size_t most_extracted = 3000;
  // An audio hash's hash is as good as a random number, so the lowest ones are a fair sample.
  std::map<std::string, graph::Snapshot> kept;
  std::atomic<std::size_t> extracted = 0;
  const auto take = [&](Arrival& arrival) {
    if (!arrival.failure.empty())
      resources.observer->failure(arrival.recording->path, arrival.failure);
    if (!arrival.window) return;
    for (Voice& voice : arrival.window->voices) {
      if (extracted == most_extracted) return;
      resources.observer->progress("voices", ++extracted, 0);
      kept.try_emplace(voice.audio_hash,
                       std::make_shared<std::string>(std::move(voice.voiceprint)));
      if (kept.size() > most_kept) kept.erase(std::prev(kept.end()));
    }
  };
  const ExtractionHooks hooks{
      .first_needed = [](const Recording&) { return std::optional<std::int64_t>(0); },
      .take =
          [&](std::vector<Arrival> arrivals) {
            for (Arrival& arrival : arrivals) {
              if (extracted < most_extracted) take(arrival);
            }
          },
      .should_stop = [&] { return extracted == most_extracted; }};
  extract_voices(paths, speakers::Extractor(system, *resources.observer), resources, hooks);

  std::vector<graph::Segment> voices;
  voices.reserve(kept.size());
  for (const auto& [audio_hash, voiceprint] : kept)
    voices.push_back({.name = audio_hash, .snapshot = voiceprint});
  return voices;
}

}  // namespace earmark::scan
