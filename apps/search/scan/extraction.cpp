#include "apps/search/scan/extraction.hpp"

#include "apps/search/scan/window_item.hpp"
#include "nodes/audio/window_node.hpp"

namespace earmark::scan {

void extract_voices(const std::vector<std::string>& paths, const speakers::Extractor& extractor,
                    const graph::Resources& resources, const ExtractionHooks& hooks) {
  const graph::System& system = extractor.system();
  graph::Observer& observer = *resources.observer;
  const Extraction extraction{extractor, hooks, resources, audio::window_length_s(system.pipeline),
                              system.recording_fingerprint()};

  const speakers::Locator locate(paths);
  const auto recording_of = [&](const audio::Entry& entry) {
    using Kind = audio::Entry::Kind;
    return Recording{entry.kind == Kind::failed ? Kind::audio : entry.kind, entry.source.path,
                     locate(entry.source.path), entry.source.channel, entry.stamp};
  };
  const auto is_wanted = [&](const audio::Entry& entry) {
    return hooks.first_needed(recording_of(entry)).has_value();
  };
  audio::Walker walker(paths, hooks.admit);
  const auto source = [&]() -> std::shared_ptr<graph::Item> {
    const graph::Span span(observer, "(walk)");
    const auto entry = hooks.should_stop() ? std::nullopt : walker.next(is_wanted);
    if (!entry) return nullptr;
    const auto item = std::make_shared<WindowItem>(
        extraction, std::make_shared<OpenRecording>(OpenRecording{
                        std::make_shared<Recording>(recording_of(*entry)), entry->source}));
    if (entry->kind == audio::Entry::Kind::failed) item->arrival.failure = entry->cause;
    return item;
  };

  std::string failure;  // The first in the recording at hand. No window after it is passed on.
  double extracted_s = 0;
  const auto sink = [&](std::span<WindowItem* const> items) {
    std::vector<Arrival> arrivals;
    for (WindowItem* item : items) {
      const auto recording = item->arrival.recording;
      if (failure.empty()) failure = item->arrival.failure;
      if (failure.empty() && item->arrival.window) {
        extracted_s += item->arrival.window->seconds;
        arrivals.push_back(std::move(item->arrival));
      }
      if (item->is_last) arrivals.push_back({recording, {}, std::exchange(failure, {})});
    }
    observer.progress("minutes of audio", static_cast<std::size_t>(extracted_s / 60), 0);
    if (!hooks.should_stop()) hooks.take(std::move(arrivals));
  };
  const std::vector<graph::Step> recording_steps = graph::recording_steps(system, observer);
  graph::run_in_order<WindowItem>(source, {recording_steps, extractor.segment_steps()}, resources,
                                  speakers::commit_interval, sink);
}

}  // namespace earmark::scan
