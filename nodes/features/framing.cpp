#include "nodes/features/framing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "nodes/features/kernels.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::features {
namespace {

std::size_t samples_in(double ms, int rate_hz) {
  const long samples = std::lround(ms * rate_hz / 1000);
  if (samples < 2) {
    throw std::runtime_error(fmt::format(
        "{} ms at {} Hz is under two samples; use longer frames or a higher rate", ms, rate_hz));
  }
  return static_cast<std::size_t>(samples);
}

float peak_of(std::span<const float> samples) {
  std::vector<float> peaks(samples.size() / numeric::floats_per_block + 1);
  graph::for_each_block(samples.size(), numeric::floats_per_block, [&](auto begin, auto end) {
    peaks[begin / numeric::floats_per_block] =
        largest_magnitude(samples.subspan(begin, end - begin));
  });
  return largest_magnitude(peaks);
}

}  // namespace

Framing::Framing(const audio::Waveform& audio, const FrameOptions& options)
    : window(samples_in(options.window_ms, audio.rate_hz)),
      shift(samples_in(options.shift_ms, audio.rate_hz)) {
  count = audio.samples.size() / shift;
  shift_s = static_cast<double>(shift) / audio.rate_hz;
  const float peak = peak_of(audio.samples);
  if (!std::isfinite(peak)) {
    throw std::runtime_error("the audio holds a sample that is not a finite number");
  }
  gain = 1 / std::max(peak, std::numeric_limits<float>::min());
}

}  // namespace earmark::features
