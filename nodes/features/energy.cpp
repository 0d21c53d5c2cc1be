#include "nodes/features/energy.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "graph/parallel.hpp"

namespace earmark::features {
namespace {

constexpr int pieces_per_second = 200;
constexpr float power_floor = 1e-11F;

/// Four running sums, which the compiler keeps in one vector.
float sum_over(std::span<const float> samples, auto term) {
  std::array<float, 4> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= samples.size(); i += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += term(samples[i + lane]);
  }
  float total = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; i < samples.size(); ++i) total += term(samples[i]);
  return total;
}

float variance_of(std::span<const float> samples, float gain) {
  const float share = 1.0F / static_cast<float>(samples.size());
  const float mean = share * sum_over(samples, [=](float x) { return x * gain; });
  return share * sum_over(samples, [=](float x) { return (x * gain - mean) * (x * gain - mean); });
}

}  // namespace

Features log_energy(const audio::Waveform& audio, const FrameOptions& options) {
  const Framing framing(audio, options);
  const std::span<const float> samples = audio.samples;
  const std::size_t piece = std::max(2, audio.rate_hz / pieces_per_second);
  const auto edge = [&](std::size_t frame, std::size_t offset) -> std::size_t {
    return std::clamp<std::ptrdiff_t>(framing.first_sample(frame) + offset, 0, std::ssize(samples));
  };
  Features result{numeric::Matrix(framing.count, 1), framing.shift_s};
  graph::for_each_block(framing.count, frames_per_block, [&](std::size_t begin, std::size_t end) {
    const std::size_t first = edge(begin, 0) / piece, last = edge(end - 1, framing.window);
    std::vector<float> powers;
    for (std::size_t at = first * piece; at < last; at += piece) {
      const std::size_t size = std::min(piece, samples.size() - at);
      powers.push_back(variance_of(samples.subspan(at, size), framing.gain));
    }
    for (std::size_t t = begin; t < end; ++t) {
      const std::size_t from = edge(t, 0), to = edge(t, framing.window);
      float sum = 0;
      for (std::size_t p = from / piece; p * piece < to; ++p) {
        const int overlap = std::min(to, (p + 1) * piece) - std::max(from, p * piece);
        sum += powers[p - first] * static_cast<float>(overlap);
      }
      result.frames(t, 0) = std::log(sum / static_cast<float>(to - from) + power_floor);
    }
  });
  return result;
}

}  // namespace earmark::features
