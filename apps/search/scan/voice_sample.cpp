#include "apps/search/scan/voice_sample.hpp"

#include <atomic>
#include <map>

namespace earmark::scan {

std::vector<graph::Segment> sample_voices(const std::vector<std::string>& paths,
                                          const graph::System& system,
                                          const graph::Resources& resources) {
  constexpr std::size_t most_kept = 600;
  constexpr std::size_t most_heard = 3000;
  // A sound's hash is as good as a random number, so the lowest ones are a fair sample.
  std::map<std::string, graph::Snapshot> kept;
  std::atomic<std::size_t> heard = 0;
  const auto take = [&](Piece& piece) {
    if (!piece.failure.empty()) resources.observer->failure(piece.recording->path, piece.failure);
    if (!piece.stretch) return;
    for (Voice& voice : piece.stretch->voices) {
      if (heard == most_heard) return;
      resources.observer->progress("voices", ++heard, 0);
      kept.try_emplace(voice.sound, std::make_shared<std::string>(std::move(voice.print)));
      if (kept.size() > most_kept) kept.erase(std::prev(kept.end()));
    }
  };
  const SurveyHooks hooks{
      .first_needed = [](const Recording&) { return std::optional<std::int64_t>(0); },
      .take =
          [&](std::vector<Piece> pieces) {
            for (Piece& piece : pieces) {
              if (heard < most_heard) take(piece);
            }
          },
      .should_stop = [&] { return heard == most_heard; }};
  survey(paths, speakers::Printer(system, *resources.observer), resources, hooks);

  std::vector<graph::Segment> voices;
  voices.reserve(kept.size());
  for (const auto& [sound, print] : kept) voices.push_back({.name = sound, .snapshot = print});
  return voices;
}

}  // namespace earmark::scan
