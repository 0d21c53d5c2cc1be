#include "nodes/sad/energy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "graph/parallel.hpp"
#include "nodes/features/transforms.hpp"

namespace earmark::sad {
namespace {

/// A level in dB for each frame.
using Track = std::vector<float>;

constexpr float no_level = -std::numeric_limits<float>::infinity();
constexpr double smoothing_reach_s = 0.02;
constexpr double noise_reach_s = 1;
constexpr double syllable_reach_s = 0.03;
constexpr float syllable_above_noise_db = 7;
constexpr double peak_percentile = 0.95;

/// A sound is steady if its level stays within `range_db` for `reach_s` on each side.
struct Steadiness {
  double reach_s;
  float range_db;
};
constexpr Steadiness like_a_tone{0.07, 0.3F};
constexpr Steadiness like_noise{0.3, 2};

constexpr auto lower = [](float a, float b) { return b < a ? b : a; };
constexpr auto higher = [](float a, float b) { return b > a ? b : a; };

/// The lowest or highest value within `reach` frames, by doubling the width at each pass. Near the
/// ends the window stops sliding and stays whole.
Track sliding(const Track& track, std::size_t reach, auto pick) {
  const std::size_t window = std::min(2 * reach + 1, track.size());
  Track from = track, to(track.size());
  std::size_t count = track.size();
  for (std::size_t width = 1; width < window;) {
    const std::size_t step = std::min(width, window - width);
    count -= step;
    for (std::size_t t = 0; t < count; ++t) to[t] = pick(from[t], from[t + step]);
    from.swap(to);
    width += step;
  }
  for (std::size_t t = 0; t < to.size(); ++t) {
    to[t] = from[std::min(t - std::min(t, reach), count - 1)];
  }
  return to;
}

/// The shape of the level over time.
class Contour {
 public:
  Contour(std::span<const float> log_energy, double shift_s)
      : level(log_energy.begin(), log_energy.end()), shift_s_(shift_s) {
    for (float& value : level) value *= 10 / std::numbers::ln10_v<float>;
    smooth();
    // An opening: it follows any level that lasts, even through a step, and passes under words.
    noise = highest(lowest(smoothed_, noise_reach_s), noise_reach_s);
    tone = steady_level(like_a_tone);
    steady = steady_level(like_noise);
    syllables = lowest(level, syllable_reach_s);
    for (std::size_t t = 0; t < level.size(); ++t) {
      steady[t] = higher(steady[t], tone[t]);
      const bool stands_out = syllables[t] > higher(noise[t] + syllable_above_noise_db, steady[t]);
      syllables[t] = stands_out ? level[t] : no_level;
    }
  }

  Track lowest(const Track& track, double reach_s) const {
    return sliding(track, frames_in(reach_s), lower);
  }
  Track highest(const Track& track, double reach_s) const {
    return sliding(track, frames_in(reach_s), higher);
  }

  Track level;
  Track noise;
  Track tone;       ///< What a tone or digital silence here can account for, or `no_level`.
  Track steady;     ///< The same, with bursts of noise.
  Track syllables;  ///< The level where it stays well over all of these, or `no_level`.

 private:
  std::size_t frames_in(double seconds) const { return std::lround(seconds / shift_s_); }

  void smooth() {
    const std::size_t reach = frames_in(smoothing_reach_s), count = level.size();
    smoothed_.resize(count);
    for (std::size_t t = 0; t < count; ++t) {
      const std::size_t begin = t - std::min(t, reach), end = std::min(count, t + reach + 1);
      float sum = 0;
      for (std::size_t i = begin; i < end; ++i) sum += level[i];
      smoothed_[t] = sum / static_cast<float>(end - begin);
    }
  }

  Track steady_level(Steadiness steadiness) const {
    const float ripple_db = 2;
    const double onset_s = 0.05;
    const Track low = lowest(smoothed_, steadiness.reach_s);
    Track high = highest(smoothed_, steadiness.reach_s);
    for (std::size_t t = 0; t < high.size(); ++t) {
      high[t] = high[t] - low[t] < steadiness.range_db ? high[t] + ripple_db : no_level;
    }
    return highest(high, steadiness.reach_s + onset_s);
  }

  double shift_s_;
  Track smoothed_;
};

/// What a contour says of each frame.
struct Judged {
  Track level;
  Track bar;        ///< Speech is louder than this. Infinite where no syllable is near.
  Track syllables;  ///< As in Contour.
};

constexpr float never = std::numeric_limits<float>::infinity();

/// Works in blocks, each with enough round it to give what the whole segment's contour would.
/// `bar_of(contour, t)` is asked where there is a syllable within `nearby_s`.
Judged judge(const features::Features& energy, double nearby_s, auto bar_of) {
  if (energy.frames.columns() != 1) {
    throw std::runtime_error(
        fmt::format("the energy has {} columns, not 1; connect it to a features.energy node",
                    energy.frames.columns()));
  }
  const std::span<const float> values = energy.frames.values();
  const auto margin = static_cast<std::size_t>((5 * noise_reach_s + 2 * nearby_s) / energy.shift_s);
  Judged judged{Track(values.size()), Track(values.size()), Track(values.size())};
  graph::for_each_block(values.size(), 40 * margin + 1, [&](std::size_t begin, std::size_t end) {
    const std::size_t first = begin - std::min(begin, margin);
    const Contour contour(values.subspan(first, std::min(values.size(), end + margin) - first),
                          energy.shift_s);
    const Track nearby = contour.highest(contour.syllables, nearby_s);
    for (std::size_t t = begin; t < end; ++t) {
      judged.level[t] = contour.level[t - first];
      judged.bar[t] = nearby[t - first] > no_level ? bar_of(contour, t - first) : never;
      judged.syllables[t] = contour.syllables[t - first];
    }
  });
  return judged;
}

float ranked(Track track, std::size_t rank) {
  std::nth_element(track.begin(), track.begin() + static_cast<std::ptrdiff_t>(rank), track.end());
  return track[rank];
}

}  // namespace

Speech detect_by_energy(const features::Features& energy, const EnergyOptions& options,
                        const Speech* candidates) {
  if (candidates != nullptr) features::require_frames(energy, candidates->frames.size());
  const auto allowed = [&](std::size_t t) {
    return candidates == nullptr || candidates->frames[t];
  };
  const auto margin = static_cast<float>(options.above_noise_db);
  Judged judged = judge(energy, 0.4, [=](const Contour& contour, std::size_t t) {
    return higher(contour.noise[t] + margin, contour.steady[t]);
  });
  Speech speech{std::vector<std::uint8_t>(judged.level.size()), energy.shift_s};
  Track& loud = judged.syllables;
  std::size_t count = 0;
  for (std::size_t t = 0; t < loud.size(); ++t) {
    if (loud[t] > no_level && allowed(t)) loud[count++] = loud[t];
  }
  if (count == 0) return speech;
  loud.resize(count);
  const auto rank = static_cast<std::size_t>(peak_percentile * static_cast<double>(count));
  const auto floor =
      static_cast<float>(ranked(std::move(loud), rank) - options.floor_below_peak_db);
  for (std::size_t t = 0; t < speech.frames.size(); ++t) {
    speech.frames[t] = judged.level[t] > higher(floor, judged.bar[t]) && allowed(t);
  }
  return speech;
}

Speech drop_quietest(const features::Features& energy, double share) {
  const Judged judged =
      judge(energy, 1, [](const Contour& contour, std::size_t t) { return contour.tone[t]; });
  const Track& level = judged.level;
  Speech speech{std::vector<std::uint8_t>(level.size()), energy.shift_s};
  const auto dropped = static_cast<std::size_t>(share * static_cast<double>(level.size()));
  if (dropped >= level.size()) return speech;
  const float least = ranked(level, dropped);
  std::ptrdiff_t ties_to_drop =
      static_cast<std::ptrdiff_t>(dropped) -
      std::count_if(level.begin(), level.end(), [&](float value) { return value < least; });
  for (std::size_t t = 0; t < level.size(); ++t) {
    const bool kept = level[t] > least || (level[t] == least && ties_to_drop-- <= 0);
    speech.frames[t] = kept && level[t] > judged.bar[t];
  }
  return speech;
}

}  // namespace earmark::sad
