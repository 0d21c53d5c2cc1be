#include "apps/search/scan/voice_sample.hpp"

#include <atomic>
#include <map>

#include "apps/search/speakers/cohort.hpp"
#include "graph/training.hpp"
#include "nodes/vectors/neighbours.hpp"

namespace earmark::scan {
namespace {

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

}  // namespace

graph::System fit_unlabelled(const graph::System& system, const std::vector<std::string>& paths,
                             const graph::Resources& resources) {
  constexpr std::size_t least_recordings = 12;
  if (!can_refit(system.pipeline)) {
    graph::fail("this system has no node that fits unlabelled audio; the default pipeline has");
  }
  const std::vector<graph::Segment> voices = sample_voices(paths, system, resources);
  if (voices.empty()) graph::fail("found no speech in {}", graph::join(paths));
  if (voices.size() < least_recordings) {
    graph::fail("it found speech in {} of the {} recordings that it takes", voices.size(),
                least_recordings);
  }
  graph::System fitted = graph::refit(system, voices, resources);
  const std::size_t people = speakers::people_in(fitted);
  if (people > 0 && people < vectors::neighbour_options.least_people) {
    graph::fail("the {} recordings seem to hold only {} of the {} different voices it takes",
                voices.size(), people, vectors::neighbour_options.least_people);
  }
  return fitted;
}

}  // namespace earmark::scan
