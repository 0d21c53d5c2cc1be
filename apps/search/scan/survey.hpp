#pragma once

#include "apps/search/scan/stretch.hpp"
#include "graph/resources.hpp"
#include "nodes/audio/walker.hpp"

namespace earmark::scan {

/// Something that the walk met.
struct Recording {
  audio::Entry::Kind kind = audio::Entry::Kind::audio;  ///< Never `failed`; see Piece.
  std::string path;
  std::string location;     ///< Empty for a pipe.
  std::optional<int> side;  ///< When the user named one.
  std::optional<audio::Stamp> stamp;
  std::string content;  ///< A hash of its bytes; empty unless it was opened.
};

/// A recording comes as the stretches that were needed, in order, and then a piece without one.
struct Piece {
  std::shared_ptr<const Recording> recording;
  std::optional<Stretch> stretch;
  std::string failure;  ///< Only in the last piece.
};

struct SurveyHooks {
  audio::Walker::Admit admit;
  /// The first stretch to hear, or nothing. It is asked from any thread, both before a recording
  /// is opened and once its content is known.
  std::function<std::optional<std::int64_t>(const Recording&)> first_needed;
  /// Gets the pieces in the walk's order, one call at a time, while later ones are being heard.
  std::function<void(std::vector<Piece>)> take;
  /// Once it says so, nothing more is started.
  std::function<bool()> should_stop;
};

/// Walks, decodes and hears on all cores at once, be it one long file or many short ones, in
/// memory that does not grow with either.
void survey(const std::vector<std::string>& paths, const speakers::Printer& printer,
            const graph::Resources& resources, const SurveyHooks& hooks);

}  // namespace earmark::scan
