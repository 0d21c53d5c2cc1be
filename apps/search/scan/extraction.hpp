#pragma once

#include "apps/search/scan/window_voices.hpp"
#include "apps/search/speakers/extractor.hpp"
#include "graph/resources.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/diarization/prompt_finder.hpp"

namespace earmark::scan {

/// What a work folder calls the voices of a window.
inline constexpr std::string_view window_cache_kind = "windows";

/// Something that the walk met.
struct Recording {
  audio::Entry::Kind kind = audio::Entry::Kind::audio;  ///< Never `failed`; see Arrival.
  std::string path;
  std::string location;     ///< Empty for a pipe.
  std::optional<int> side;  ///< When the user named one.
  std::optional<audio::Stamp> stamp;
  std::string content;  ///< A hash of its bytes; empty unless it was opened.
};

/// A recording comes as the windows that were needed, in order, and then an arrival without one.
struct Arrival {
  std::shared_ptr<const Recording> recording;
  std::optional<WindowVoices> window;
  std::string failure;                                ///< Only in the last arrival.
  std::vector<diarization::Recurrences> recurrences;  ///< For each side, from the PromptFilter.
};

struct ExtractionHooks {
  audio::Walker::Admit admit;
  /// The first window to extract, or nothing. It is asked from any thread, both before a recording
  /// is opened and once its content is known.
  std::function<std::optional<std::int64_t>(const Recording&)> first_needed;
  /// Gets the arrivals in the walk's order, one call at a time, while later ones are being
  /// extracted.
  std::function<void(std::vector<Arrival>)> take;
  /// Once it says so, nothing more is started.
  std::function<bool()> should_stop;
  bool wants_voices = true;  ///< Otherwise windows go only through the recording nodes.
};

/// Runs the recordings through the flow graph, as far as their voiceprints.
void extract_voices(const std::vector<std::string>& paths, const speakers::Extractor& extractor,
                    const graph::Resources& resources, const ExtractionHooks& hooks);

}  // namespace earmark::scan
