#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "nodes/audio/waveform.hpp"
#include "nodes/numeric/matrix.hpp"

namespace earmark::features {

/// Log mel spectra of the telephone band, each relative to the highest value within half a second.
/// So a frame depends neither on the level nor on where the audio was cut. Finding speech, telling
/// talkers apart and recognising recurring audio all start from these.
struct RelativeSpectra {
  static constexpr std::string_view port_name = "spectra";
  static constexpr int rate_hz = 8000;
  static constexpr std::size_t bands = 40;
  static constexpr double shift_s = 0.01;

  numeric::Matrix frames;     ///< frames x bands, in nats of power from -14 to 0
  std::vector<float> peaks;   ///< What each frame is relative to.
  std::vector<float> levels;  ///< Each frame's strongest band, on the scale of `peaks`.

  std::size_t size() const { return peaks.size(); }
  void fields(auto& visit) { visit(frames, peaks, levels); }
};

/// The audio may have any rate.
RelativeSpectra relative_spectra(const audio::Waveform& audio);

}  // namespace earmark::features
