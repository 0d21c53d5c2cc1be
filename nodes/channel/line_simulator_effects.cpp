#include "nodes/channel/line_simulator_effects.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace earmark::channel {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
/// Keeps a decaying filter out of the denormal numbers, which are very slow.
constexpr float trickle = 1e-20F;

double amplitude_of(double db) { return std::pow(10, db / 20); }

std::size_t length_of(double seconds, const audio::Waveform& audio) {
  return std::max(1L, std::lround(seconds * audio.rate_hz));
}

/// Multiplies each block by a gain that glides from the last one to `gain_after(block)`.
void glide(std::span<float> samples, std::size_t block_size, auto gain_after) {
  float gain = 1;
  for (std::size_t at = 0; at < samples.size(); at += block_size) {
    const std::span<float> block = samples.subspan(at, std::min(block_size, samples.size() - at));
    const auto target = static_cast<float>(gain_after(block));
    const float slope = (target - gain) / static_cast<float>(block_size);
    const auto size = static_cast<int>(block.size());
    for (int i = 0; i < size; ++i) block[i] *= gain + slope * static_cast<float>(i);
    gain = target;
  }
}

void add_delayed(std::span<float> to, std::span<const float> from, std::size_t delay, double gain) {
  const auto factor = static_cast<float>(gain);
  for (std::size_t i = delay; i < to.size(); ++i) to[i] += factor * from[i - delay];
}

}  // namespace

double Equaliser::angle_of(double hz) const { return full_turn * std::min(hz / rate_hz_, 0.49); }

void Equaliser::high_pass(double hz) {
  const double c = std::cos(angle_of(hz)), alpha = std::sin(angle_of(hz)) / std::numbers::sqrt2;
  const double a0 = 1 + alpha, b0 = (1 + c) / 2 / a0;
  sections_.push_back({b0, -2 * b0, b0, -2 * c / a0, (1 - alpha) / a0});
}

void Equaliser::low_pass(double hz, double q) {
  const double c = std::cos(angle_of(hz)), alpha = std::sin(angle_of(hz)) / (2 * q);
  const double a0 = 1 + alpha, b0 = (1 - c) / 2 / a0;
  sections_.push_back({b0, 2 * b0, b0, -2 * c / a0, (1 - alpha) / a0});
}

void Equaliser::peak(double hz, double gain_db, double q) {
  const double c = std::cos(angle_of(hz)), alpha = std::sin(angle_of(hz)) / (2 * q);
  const double root = amplitude_of(gain_db / 2), a0 = 1 + alpha / root;
  sections_.push_back({(1 + alpha * root) / a0, -2 * c / a0, (1 - alpha * root) / a0, -2 * c / a0,
                       (1 - alpha / root) / a0});
}

void Equaliser::apply(std::span<float> samples) const {
  std::vector<Section> sections = sections_;
  for (float& sample : samples) {
    double x = sample;
    for (Section& s : sections) {
      const double y = s.b0 * x + s.next;
      s.next = (s.b1 * x + s.later) - s.a1 * y;
      s.later = (s.b2 * x + trickle) - s.a2 * y;
      x = y;
    }
    sample = static_cast<float>(x);
  }
}

double rms_of(std::span<const float> samples) {
  std::array<double, 8> sums{};  // independent, so that the additions overlap
  const std::size_t whole = samples.size() / sums.size() * sums.size();
  for (std::size_t i = 0; i < whole; i += sums.size()) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < sums.size(); ++j)
      sums[j] += double{samples[i + j]} * samples[i + j];
  }
  double sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  for (const double sample : samples.subspan(whole)) sum += sample * sample;
  return samples.empty() ? 0 : std::sqrt(sum / static_cast<double>(samples.size()));
}

void scale_to_rms(std::span<float> samples, double rms) {
  const double now = rms_of(samples), gain = now > 0 ? rms / now : 1;
  for (float& sample : samples) sample = static_cast<float>(sample * gain);
}

void saturate(std::span<float> samples, double ceiling, double floor) {
  scale_to_rms(samples, 1);
  const auto above = static_cast<float>(1 / ceiling), below = static_cast<float>(1 / floor);
  for (float& sample : samples) {
    const float drive = sample * (sample > 0 ? above : below);
    sample /= std::sqrt(1 + drive * drive);
  }
}

void fade(audio::Waveform& audio, double depth_db, double period_s, numeric::Random& random) {
  glide(audio.samples, length_of(period_s, audio),
        [&](std::span<float>) { return amplitude_of(random.uniform(-depth_db, depth_db)); });
}

void compress(audio::Waveform& audio, double strength, double release_s) {
  const double block_s = 0.01, release = std::exp(-block_s / release_s), quietest = 0.05;
  scale_to_rms(audio.samples, 1);
  double envelope = 1;
  glide(audio.samples, length_of(block_s, audio), [&](std::span<float> block) {
    envelope = std::max({rms_of(block), envelope * release, quietest});
    return std::pow(envelope, -strength);
  });
}

void reverberate(audio::Waveform& audio, double decay_s, double direct_db,
                 numeric::Random& random) {
  const std::size_t count = audio.samples.size();
  const auto left_after = [&](double delay_s) { return amplitude_of(-60 * delay_s / decay_s); };
  std::vector<float> echoes(count, trickle), ring;
  for (int i = 0; i < 12; ++i) {
    const double delay_s = random.uniform(0.002, 0.04);
    add_delayed(echoes, audio.samples, length_of(delay_s, audio),
                random.uniform(-1, 1) * left_after(delay_s));
  }
  // Parallel combs make the tail (Schroeder, 1962). Their two taps make the treble die first.
  audio::Waveform wet{audio.rate_hz, std::vector<float>(count)};
  for (int i = 0; i < 6; ++i) {
    const double delay_s = random.uniform(0.023 + 0.006 * i, 0.028 + 0.006 * i);
    const auto feedback = static_cast<float>(left_after(delay_s));
    const std::size_t delay = length_of(delay_s, audio);
    ring = echoes;
    for (std::size_t at = delay + 1; at < count; at += delay) {
      float* out = &ring[at];
      const float* in = out - delay - 1;
      const std::size_t size = std::min(delay, count - at);
      for (std::size_t n = 0; n < size; ++n) out[n] += feedback * (0.1F * in[n] + 0.9F * in[n + 1]);
    }
    add_delayed(wet.samples, ring, i * delay / 6, i % 2 == 0 ? 1 : -1);
  }
  mix(audio, wet, direct_db);
}

audio::Waveform coloured_noise(const audio::Waveform& like, double corner_hz,
                               numeric::Random& random) {
  const auto pole = static_cast<float>(std::exp(-full_turn * corner_hz / like.rate_hz));
  audio::Waveform noise{like.rate_hz, std::vector<float>(like.samples.size())};
  float last = 0;
  for (float& sample : noise.samples) {
    // The sum of four uniform numbers is near enough to normal.
    const std::uint64_t bits = random.bits();
    int sum = 0;
    for (int shift = 0; shift < 64; shift += 16) sum += static_cast<std::int16_t>(bits >> shift);
    sample = last = pole * last + static_cast<float>(sum);
  }
  return noise;
}

audio::Waveform mains_hum(const audio::Waveform& like, numeric::Random& random) {
  const int cycles = random.below(2) == 0 ? 5 : 6;
  std::vector<float> tenth(length_of(0.1, like));
  for (int harmonic = 1; harmonic <= 9; ++harmonic) {
    const double size = random.uniform(0, 1) / harmonic, phase = random.uniform(0, full_turn);
    const double step = full_turn * cycles * harmonic / static_cast<double>(tenth.size());
    for (std::size_t i = 0; i < tenth.size(); ++i) tenth[i] += size * std::sin(phase + step * i);
  }
  audio::Waveform hum{like.rate_hz, {}};
  while (hum.samples.size() < like.samples.size()) {
    hum.samples.insert(hum.samples.end(), tenth.begin(), tenth.end());
  }
  hum.samples.resize(like.samples.size());
  return hum;
}

void mix(audio::Waveform& audio, const audio::Waveform& noise, double snr_db) {
  const double noise_rms = rms_of(noise.samples);
  if (noise_rms == 0) return;
  add_delayed(audio.samples, noise.samples, 0,
              rms_of(audio.samples) / noise_rms * amplitude_of(-snr_db));
}

}  // namespace earmark::channel
