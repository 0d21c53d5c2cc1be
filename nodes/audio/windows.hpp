#pragma once

#include "nodes/audio/sides.hpp"

namespace earmark::audio {

struct Window {
  std::optional<int> channel;  ///< The side; none for mono and for stereo of one source.
  double start_s = 0;          ///< From the start of the file.
  Waveform audio;
};

/// A recording of any length, as consecutive windows, in bounded memory. Errors start with the
/// source's path, and can come from any call.
///
/// With no side named, the first two minutes decide whether the channels are one source or
/// separate sides; a silent channel makes them sides. Sides stay sides. Should the channels of one
/// source later hold different talkers, they are sides from that window on, so none are mixed.
class WindowReader {
 public:
  WindowReader(Source source, Rate rate, double window_s);

  /// The next window for each side, in order. The last is shorter; then there are none.
  std::vector<Window> next();
  /// Whether next() has given the last windows.
  bool finished() { return reader_.channels()[0].empty(); }
  /// Such as "cut short". Complete once the reader has finished.
  const std::vector<std::string>& remarks() const { return reader_.remarks(); }

 private:
  void fill(std::size_t count);

  Source source_;
  int rate_hz_;
  std::size_t window_samples_;
  ChannelReader reader_;
  std::optional<Mix> mix_;
  std::uint64_t position_ = 0;
};

}  // namespace earmark::audio
