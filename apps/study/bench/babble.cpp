#include "apps/study/bench/babble.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "nodes/numeric/random.hpp"

namespace earmark::bench {
namespace {

using Formants = std::array<double, 4>;

/// Two poles, with a gain of one at 0 Hz.
class Resonator {
 public:
  void tune(double centre_hz, double width_hz, int rate_hz) {
    const double radius = std::exp(-std::numbers::pi * width_hz / rate_hz);
    a1_ = 2 * radius * std::cos(2 * std::numbers::pi * std::min(centre_hz / rate_hz, 0.47));
    a2_ = -radius * radius;
  }
  double operator()(double input) {
    const double output = (1 - a1_ - a2_) * input + a1_ * last_ + a2_ * before_last_;
    before_last_ = last_;
    return last_ = output;
  }

 private:
  double a1_ = 0;
  double a2_ = 0;
  double last_ = 0;
  double before_last_ = 0;
};

class Talker {
 public:
  Talker(std::uint64_t speaker, int rate_hz) : rate_hz_(rate_hz) {
    numeric::Random random(speaker);
    const bool is_high = has_high_voice(speaker);
    pitch_hz_ = is_high ? random.uniform(170, 250) : random.uniform(90, 140);
    const double size = is_high ? random.uniform(1, 1.1) : random.uniform(0.85, 0.95);
    for (Formants& vowel : vowels_) {
      vowel = {size * random.uniform(300, 800), size * random.uniform(950, 2200),
               size * random.uniform(2300, 2900), size * random.uniform(3100, 3400)};
    }
  }

  /// A hiss, then a glide from one vowel to another, rising to `peak` and falling again.
  void say_syllable(std::span<float> samples, double peak, numeric::Random& random) const {
    const Formants& from = vowels_[random.below(vowels_.size())];
    const Formants& to = vowels_[random.below(vowels_.size())];
    const double step = pitch_hz_ * random.uniform(0.85, 1.15) / rate_hz_;
    const double hiss_share = random.uniform(-0.2, 0.3);
    const std::size_t retune_every = rate_hz_ / 200;
    std::array<Resonator, 4> tract;
    double phase = 0;
    double level = 0;
    float highest = 1e-9F;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double along = static_cast<double>(i) / static_cast<double>(samples.size());
      if (i % retune_every == 0) {
        for (std::size_t k = 0; k < tract.size(); ++k) {
          tract[k].tune(std::lerp(from[k], to[k], along), 80 + 40.0 * k, rate_hz_);
        }
        level = std::sqrt(std::sin(std::numbers::pi * along));
      }
      phase += step * (1.05 - 0.1 * along);
      phase -= std::floor(phase);
      const double noise = random.uniform(-1, 1);
      double sound = along < hiss_share ? 0.1 * noise : 0.5 - phase + 0.02 * noise;
      for (Resonator& resonator : tract) sound = resonator(sound);
      samples[i] = static_cast<float>(level * sound);
      highest = std::max(highest, std::abs(samples[i]));
    }
    for (float& sample : samples) sample *= static_cast<float>(peak / highest);
  }

 private:
  int rate_hz_;
  double pitch_hz_;
  std::array<Formants, 12> vowels_{};
};

}  // namespace

audio::Waveform babble(std::uint64_t speaker, std::uint64_t call, double seconds, int rate_hz) {
  const Talker talker(speaker, rate_hz);
  numeric::Random random(numeric::Random(speaker).bits() + call);
  audio::Waveform made{rate_hz, std::vector<float>(std::lround(seconds * rate_hz))};
  std::span<float> left = made.samples;
  const auto take = [&](double least_s, double most_s) {
    const auto wanted = static_cast<std::size_t>(random.uniform(least_s, most_s) * rate_hz);
    const std::span<float> taken = left.first(std::min(wanted, left.size()));
    left = left.subspan(taken.size());
    return taken;
  };
  while (!left.empty()) {
    take(0.2, 0.6);
    for (std::size_t syllables = 4 + random.below(8); syllables > 0; --syllables) {
      const std::span<float> samples = take(0.12, 0.3);
      talker.say_syllable(samples, random.uniform(0.1, 0.5), random);
      take(0, 0.03);
    }
  }
  for (float& sample : made.samples) sample += static_cast<float>(random.uniform(-1e-3, 1e-3));
  return made;
}

}  // namespace earmark::bench
