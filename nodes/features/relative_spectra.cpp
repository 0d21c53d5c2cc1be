#include "nodes/features/relative_spectra.hpp"

#include <algorithm>
#include <array>

#include "nodes/audio/resampler.hpp"
#include "nodes/features/cepstra.hpp"

namespace earmark::features {
namespace {

// The built-in networks were trained with these; see pipelines/networks/spectra.py.
constexpr std::size_t peak_reach_frames = 50;
constexpr float floor_nats = -14;

float strongest_band(const float* frame) {
  std::array<float, 8> lanes{};
  std::copy_n(frame, lanes.size(), lanes.begin());
  for (std::size_t first = lanes.size(); first < RelativeSpectra::bands; first += lanes.size()) {
    for (std::size_t i = 0; i < lanes.size(); ++i) lanes[i] = std::max(lanes[i], frame[first + i]);
  }
  return std::ranges::max(lanes);
}

/// Each pass widens the window by as much as it already covers.
std::vector<float> nearby_peaks(const std::vector<float>& levels) {
  if (levels.empty()) return {};
  std::vector<float> peaks(peak_reach_frames, levels.front());
  peaks.insert(peaks.end(), levels.begin(), levels.end());
  peaks.insert(peaks.end(), peak_reach_frames, levels.back());
  for (std::size_t width = 1; peaks.size() > levels.size(); width *= 2) {
    const std::size_t step = std::min(width, peaks.size() - levels.size());
    for (std::size_t t = 0; t + step < peaks.size(); ++t) {
      peaks[t] = std::max(peaks[t], peaks[t + step]);
    }
    peaks.resize(peaks.size() - step);
  }
  return peaks;
}

}  // namespace

RelativeSpectra relative_spectra(const audio::Waveform& audio) {
  if (audio.rate_hz != RelativeSpectra::rate_hz) {
    constexpr int rate_hz = RelativeSpectra::rate_hz;
    return relative_spectra({rate_hz, audio::resampled(audio.samples, audio.rate_hz, rate_hz)});
  }
  RelativeSpectra spectra{log_mel(audio, {100, 3800}, RelativeSpectra::bands).frames};
  spectra.levels.resize(spectra.frames.rows());
  for (std::size_t t = 0; t < spectra.levels.size(); ++t) {
    spectra.levels[t] = strongest_band(&spectra.frames(t, 0));
  }
  spectra.peaks = nearby_peaks(spectra.levels);
  for (std::size_t t = 0; t < spectra.size(); ++t) {
    const float peak = spectra.peaks[t];
    for (float& value : spectra.frames.row(t)) value = std::max(value - peak, floor_nats);
  }
  return spectra;
}

}  // namespace earmark::features
