#include "nodes/audio/sides.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nodes/numeric/parallel.hpp"

namespace earmark::audio {
namespace {

constexpr int level_steps_per_s = 10;
constexpr double min_copy_correlation = 0.35;

using Levels = std::vector<double>;

/// The power of each tenth of a second, without any constant offset.
Levels levels_of(std::span<const float> samples, int rate_hz) {
  const std::size_t step = std::max(rate_hz / level_steps_per_s, 1);
  Levels levels(std::max<std::size_t>(samples.size() / step, samples.empty() ? 0 : 1));
  graph::for_each_block(levels.size(), 1000, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto block = samples.subspan(i * step, std::min(step, samples.size()));
      double sum = 0;
      double squares = 0;
      for (const double sample : block) {
        sum += sample;
        squares += sample * sample;
      }
      const auto count = static_cast<double>(block.size());
      levels[i] = std::max(squares - sum * sum / count, 0.0) / count;
    }
  });
  return levels;
}

double peak_of(const Levels& levels) { return *std::max_element(levels.begin(), levels.end()); }

/// 50 dB below the loudest channel, or 20 dB below and as steady as hiss or hum.
bool is_silent_channel(Levels levels, double loudest) {
  const double peak = peak_of(levels);
  const auto low = levels.begin() + std::ssize(levels) / 5;
  std::nth_element(levels.begin(), low, levels.end());
  return peak <= 1e-5 * loudest || peak < 1e-12 || (peak < 1e-2 * loudest && peak < 4 * *low);
}

/// Steps in which a channel is loud, and those of them in which the other, allowing for its usual
/// power and for a delay, is 10 dB quieter.
struct Solos {
  std::size_t loud = 0;
  std::size_t alone = 0;

  void count(const Levels& one, double one_power, const Levels& other, double other_power) {
    for (std::size_t i = 1; i + 1 < one.size(); ++i) {
      const double level = one[i] / one_power;
      if (level < 0.25) continue;
      ++loud;
      if (level > 10 * std::max({other[i - 1], other[i], other[i + 1]}) / other_power) ++alone;
    }
  }
};

Solos solos_of(const std::vector<Levels>& levels, const std::vector<double>& powers, std::size_t a,
               std::size_t b) {
  Solos solos;
  solos.count(levels[a], powers[a], levels[b], powers[b]);
  solos.count(levels[b], powers[b], levels[a], powers[a]);
  return solos;
}

struct Likeness {
  double correlation = 0;
  bool is_delayed = false;
};

/// The strongest correlation between `other` and the loudest two seconds of `one`. Differences of
/// neighbouring samples are compared, so that a shared offset or hum counts for little.
Likeness likeness_of(const std::vector<float>& one, const Levels& levels,
                     const std::vector<float>& other, int rate_hz) {
  const std::ptrdiff_t step = rate_hz / level_steps_per_s;
  const std::ptrdiff_t spacing = std::max(rate_hz / 8000, 1);
  const std::ptrdiff_t loudest = std::max_element(levels.begin(), levels.end()) - levels.begin();
  const std::ptrdiff_t length = std::min<std::ptrdiff_t>(2L * rate_hz, std::ssize(one));
  const std::ptrdiff_t start =
      std::clamp<std::ptrdiff_t>(loudest * step - rate_hz, 0, std::ssize(one) - length);
  const auto slopes = [&](const std::vector<float>& samples, std::ptrdiff_t margin) {
    std::vector<float> result(length + 2 * margin);
    for (std::ptrdiff_t i = 0; i < std::ssize(result); ++i) {
      const std::ptrdiff_t at = start - margin + i;
      if (at >= spacing && at < std::ssize(samples))
        result[i] = samples[at] - samples[at - spacing];
    }
    return result;
  };
  const std::vector<float> x = slopes(one, 0);
  const std::vector<float> y = slopes(other, step);
  const auto correlation_at = [&](std::ptrdiff_t lag) {
    const auto dot = [&](const float* a, const float* b) {
      return std::inner_product(a, a + length, b, 0.0);
    };
    const double norm = std::sqrt(dot(x.data(), x.data()) * dot(&y[lag], &y[lag]));
    return norm > 0 ? dot(x.data(), &y[lag]) / norm : 0;
  };
  if (const double direct = correlation_at(step); std::abs(direct) > 0.97) return {direct, false};

  std::vector<float> sums(2 * step + 1);
  for (std::ptrdiff_t i = 0; i < length; i += spacing) {
    const float weight = x[i];
    for (std::size_t lag = 0; lag < sums.size(); ++lag) sums[lag] += weight * y[i + lag];
  }
  const auto weaker = [](float a, float b) { return std::abs(a) < std::abs(b); };
  const std::ptrdiff_t best = std::max_element(sums.begin(), sums.end(), weaker) - sums.begin();
  return {correlation_at(best), best != step};
}

std::vector<Levels> levels_of(const Channels& channels, int rate_hz) {
  std::vector<Levels> levels;
  for (const std::vector<float>& channel : channels) levels.push_back(levels_of(channel, rate_hz));
  return levels;
}

}  // namespace

bool Mix::has_silent_channel() const { return std::count(powers.begin(), powers.end(), 0.0) > 0; }

std::vector<float> Mix::apply(Channels channels) const {
  std::vector<float>& mixed = channels[0];
  graph::for_each_block(mixed.size(), numeric::floats_per_block, [&](auto begin, auto end) {
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
      const float weight = weights[channel];
      const float* samples = channels[channel].data();
      for (std::size_t i = begin; i < end; ++i) {
        mixed[i] = (channel == 0 ? 0 : mixed[i]) + weight * samples[i];
      }
    }
  });
  return std::move(mixed);
}

bool Mix::holds_for(const Channels& channels, int rate_hz) const {
  const std::vector<Levels> levels = levels_of(channels, rate_hz);
  for (std::size_t other = 1; other < channels.size(); ++other) {
    const Solos solos = solos_of(levels, powers, 0, other);
    if (solos.alone >= level_steps_per_s && solos.alone > solos.loud / 20) return false;
  }
  return true;
}

std::optional<Mix> find_mix(const Channels& channels, int rate_hz) {
  Mix mix{std::vector<float>(channels.size()), std::vector<double>(channels.size())};
  if (channels[0].empty()) return mix;
  const std::vector<Levels> levels = levels_of(channels, rate_hz);
  double loudest = 0;
  for (const Levels& channel : levels) loudest = std::max(loudest, peak_of(channel));

  std::size_t lead = 0;  // The first channel, unless another is much louder.
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (is_silent_channel(levels[i], loudest)) continue;
    mix.powers[i] =
        std::reduce(levels[i].begin(), levels[i].end()) / static_cast<double>(levels[i].size());
    if (mix.powers[i] > 2 * mix.powers[lead]) lead = i;
  }
  mix.weights[lead] = 1;
  float mixed = 1;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (i == lead || mix.powers[i] == 0) continue;
    const Solos solos = solos_of(levels, mix.powers, lead, i);
    if (solos.alone > solos.loud / 100) return {};
    const Likeness likeness = likeness_of(channels[lead], levels[lead], channels[i], rate_hz);
    if (std::abs(likeness.correlation) < min_copy_correlation) return {};
    if (likeness.is_delayed) continue;  // Adding it would cancel some frequencies.
    mix.weights[i] = likeness.correlation > 0 ? 1 : -1;
    ++mixed;
  }
  for (float& weight : mix.weights) weight /= mixed;
  return mix;
}

}  // namespace earmark::audio
