#include "nodes/channel/line_simulator.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "nodes/channel/line_simulator_effects.hpp"

namespace earmark::channel {
namespace {

/// The lowest and highest value that a line may draw.
using Limits = std::array<double, 2>;

struct LineRanges {
  Limits low_cut_hz;
  Limits high_cut_hz;
  double ripple_db;
  Limits snr_db;
};

/// By kind. The telephones' long-term spectra and noise follow those measured on LibriCalls.
constexpr std::array<LineRanges, 5> line_ranges{{
    {{100, 300}, {3400, 3800}, 5, {26, 40}},
    {{300, 500}, {3000, 3500}, 5, {20, 32}},
    {{80, 220}, {3300, 3700}, 5, {16, 35}},
    {{250, 450}, {3000, 3500}, 5, {15, 27}},
    {{40, 250}, {3400, 8000}, 8, {12, 40}},
}};

/// One line's passage. Each draw is a statement of its own, as compilers order arguments freely.
class SimulatedLine {
 public:
  SimulatedLine(audio::Waveform& audio, LineKind kind, std::uint64_t seed)
      : audio_(audio),
        kind_(kind),
        ranges_(line_ranges.at(static_cast<std::size_t>(kind))),
        random_(seed) {}

  void run() {
    scale_to_rms(audio_.samples, 1);
    if (kind_ == LineKind::room) add_room();
    colour();
    distort();
    add_noise();
    if (kind_ == LineKind::room && chance(0.4)) {
      const double strength = draw({0.2, 0.6});
      compress(audio_, strength, draw_log({0.05, 0.5}));
    }
    scale_to_rms(audio_.samples, draw_log({0.02, 0.08}));
    for (float& sample : audio_.samples) sample = std::clamp(sample, -1.0F, 1.0F);
    if (kind_ == LineKind::digital_cell) pass_through_gsm(audio_);
  }

 private:
  double draw(Limits limits) { return random_.uniform(limits[0], limits[1]); }
  double draw_log(Limits limits) {
    return std::exp(draw({std::log(limits[0]), std::log(limits[1])}));
  }
  bool chance(double probability) { return draw({0, 1}) < probability; }

  void add_room() {
    const double decay_s = draw_log({0.15, 0.8});
    reverberate(audio_, decay_s, draw({-2, 16}), random_);
  }

  void colour() {
    Equaliser equaliser(audio_.rate_hz);
    equaliser.high_pass(draw(ranges_.low_cut_hz));
    const double high_cut_hz = draw(ranges_.high_cut_hz);
    for (const double q : {0.5412, 1.3066}) equaliser.low_pass(high_cut_hz, q);  // Butterworth
    const auto add_peak = [&](Limits hz, Limits gain_db) {
      const double centre_hz = draw(hz), height_db = draw(gain_db);
      equaliser.peak(centre_hz, height_db, draw({0.7, 2.5}));
    };
    const Limits ripple_db{-ranges_.ripple_db, ranges_.ripple_db};
    for (const Limits hz : {Limits{200, 700}, Limits{700, 2000}, Limits{2000, 3400}}) {
      add_peak(hz, ripple_db);
    }
    if (kind_ == LineKind::carbon) add_peak({1200, 2200}, {2, 7});
    if (kind_ == LineKind::room) add_peak({150, 3600}, ripple_db);
    equaliser.apply(audio_.samples);
  }

  void distort() {
    if (kind_ == LineKind::carbon) {
      // Carbon granules give way more readily than they pack, which adds even harmonics.
      const double ceiling = draw({6, 14});
      saturate(audio_.samples, ceiling, ceiling * draw({0.65, 0.9}));
    } else if (kind_ == LineKind::analog_cell) {
      const double limit = draw({5, 12});
      saturate(audio_.samples, limit, limit);
      fade(audio_, draw({0, 2}), 0.4, random_);
    }
  }

  void add_noise() {
    audio::Waveform noise = coloured_noise(audio_, draw_log({200, 4000}), random_);
    if (kind_ == LineKind::room) {
      if (chance(0.5)) fade(noise, draw({2, 8}), 0.3, random_);
      if (chance(0.3)) {
        const audio::Waveform hum = mains_hum(audio_, random_);
        mix(noise, hum, draw({-10, 5}));
      }
    }
    mix(audio_, noise, draw(ranges_.snr_db));
  }

  audio::Waveform& audio_;
  LineKind kind_;
  const LineRanges& ranges_;
  numeric::Random random_;
};

}  // namespace

LineKind line_kind_named(std::string_view name) {
  std::string known;
  for (std::size_t i = 0; i < line_kind_names.size(); ++i) {
    if (line_kind_names[i] == name) return static_cast<LineKind>(i);
    known += fmt::format("{}{}", i == 0 ? "" : ", ", line_kind_names[i]);
  }
  throw std::runtime_error(fmt::format("'{}' is not a kind of line; use one of {}", name, known));
}

LineKind draw_line_kind(std::uint64_t seed, double room_share) {
  numeric::Random random(~seed);  // Apart from the draws of the line itself.
  if (random.uniform(0, 1) < room_share) return LineKind::room;
  return static_cast<LineKind>(random.below(static_cast<std::size_t>(LineKind::room)));
}

audio::Waveform simulate_line(const audio::Waveform& audio, LineKind kind, std::uint64_t seed) {
  audio::Waveform heard = audio;
  if (rms_of(audio.samples) > 0) SimulatedLine(heard, kind, seed).run();
  return heard;
}

std::uint64_t line_seed(const audio::Waveform& audio, std::uint64_t copy) {
  return XXH3_64bits_withSeed(audio.samples.data(), audio.samples.size() * sizeof(float), copy);
}

audio::Waveform change_speed(const audio::Waveform& audio, double factor) {
  if (!(factor >= 0.25 && factor <= 4)) {
    throw std::runtime_error(fmt::format("a speed of {:.2f} is outside 0.25 to 4", factor));
  }
  const int steps = 1000;
  const auto from = static_cast<int>(std::lround(factor * steps));
  return {audio.rate_hz, resampled(audio.samples, from, steps)};
}

audio::Waveform in_strange_condition(const audio::Waveform& audio, int condition) {
  return simulate_line(change_speed(audio, condition % 2 == 1 ? 0.85 : 1.15), LineKind::room,
                       condition);
}

audio::Waveform distorted(const audio::Waveform& audio, int distortion) {
  numeric::Random own(line_seed(audio, 0));
  const double seconds =
      std::min(audio.seconds(), (distortion == 4 ? 1.5 : 2.5) * std::pow(10, own.uniform(0, 1)));
  const auto length = static_cast<std::ptrdiff_t>(seconds * audio.rate_hz);
  audio::Waveform heard{audio.rate_hz, {audio.samples.begin(), audio.samples.begin() + length}};
  if (rms_of(heard.samples) == 0) return heard;
  scale_to_rms(heard.samples, 1);
  numeric::Random shared(distortion);
  if (distortion == 1) {
    for (float& sample : heard.samples) sample = std::clamp(sample, -0.5F, 0.5F);
  } else if (distortion == 2) {
    mix(heard, coloured_noise(heard, 4000, own), 6);
  } else if (distortion == 3) {
    reverberate(heard, 0.25, 8, shared);
  } else if (distortion == 4) {
    heard = change_speed(heard, 0.5);
  } else {
    reverberate(heard, 0.6, 0, shared);
    Equaliser equaliser(heard.rate_hz);
    for (int section = 0; section < 3; ++section) equaliser.low_pass(1800, 0.7);
    equaliser.apply(heard.samples);
  }
  scale_to_rms(heard.samples, 0.05);
  return heard;
}

}  // namespace earmark::channel
