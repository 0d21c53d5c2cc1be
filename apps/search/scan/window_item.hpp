#pragma once

#include <optional>

#include "apps/search/scan/extraction.hpp"
#include "nodes/audio/windows.hpp"

namespace earmark::scan {

/// What all the windows of an extraction share.
struct Extraction {
  const speakers::Extractor& extractor;
  const ExtractionHooks& hooks;
  const graph::Resources& resources;
  double window_s;
  std::string fingerprint;
};

/// What a recording's windows share. One of them is read at a time.
struct OpenRecording {
  std::shared_ptr<Recording> recording;
  audio::Source source;
  std::optional<audio::WindowReader> reader;
  std::int64_t decoded = 0;
};

/// A window of a recording on the flow graph. It comes from the work folder if it can.
class WindowItem : public graph::Item {
 public:
  /// Without a number it is the first that is needed, if any is.
  WindowItem(const Extraction& extraction, std::shared_ptr<OpenRecording> open,
             std::optional<std::int64_t> number = {})
      : arrival{open->recording},
        extraction_(extraction),
        open_(std::move(open)),
        number_(number) {}

  std::shared_ptr<graph::Item> read() override;
  void cut(std::size_t window) override;
  std::size_t finish() override;

  Arrival arrival;  ///< It has no window after a failure, or when none was needed.

 private:
  struct Side {
    SideTalkers talkers;
    std::vector<Voice> voices;
    /// Of each voice's passages, which have a segment. Those come before the voice's own.
    std::vector<std::vector<bool>> is_checked;
  };

  void read_from(OpenRecording& open);
  void collect(Side& side, graph::Envelope& window);

  const Extraction& extraction_;
  std::shared_ptr<OpenRecording> open_;
  std::optional<std::int64_t> number_;
  std::string cache_key_;  ///< Set when the finished window is to be kept.
  std::vector<Side> sides_;
};

}  // namespace earmark::scan
