#include "nodes/diarization/turns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace earmark::diarization {

Turns tidied(Turns turns) {
  std::ranges::sort(turns, {}, &Turn::start_s);
  Turns joined;
  for (const Turn& turn : turns) {
    if (joined.empty() || turn.start_s > joined.back().end_s) joined.push_back(turn);
    joined.back().end_s = std::max(joined.back().end_s, turn.end_s);
  }
  return joined;
}

Turns without(const Turns& turns, const Turns& taken) {
  Turns rest;
  for (Turn turn : turns) {
    for (const Turn& gap : taken) {
      if (gap.end_s <= turn.start_s || gap.start_s >= turn.end_s) continue;
      if (gap.start_s > turn.start_s) rest.push_back({turn.start_s, gap.start_s});
      turn.start_s = gap.end_s;
    }
    if (turn.start_s < turn.end_s) rest.push_back(turn);
  }
  return rest;
}

double seconds_of(const Turns& turns) {
  double seconds = 0;
  for (const Turn& turn : turns) seconds += turn.end_s - turn.start_s;
  return seconds;
}

audio::Waveform cut(const audio::Waveform& audio, double start_s, const Turns& turns) {
  const auto at = [&](double time_s) {
    const double position = std::round((time_s - start_s) * audio.rate_hz);
    return audio.samples.begin() + static_cast<std::ptrdiff_t>(std::clamp(
                                       position, 0.0, static_cast<double>(audio.samples.size())));
  };
  std::size_t count = 0;
  for (const Turn& turn : turns) count += at(turn.end_s) - at(turn.start_s);
  audio::Waveform joined{audio.rate_hz};
  joined.samples.reserve(count);
  for (const Turn& turn : turns) {
    joined.samples.insert(joined.samples.end(), at(turn.start_s), at(turn.end_s));
  }
  return joined;
}

Turns uncut(const Turns& parts, const Turns& turns) {
  Turns found;
  double before_s = 0;
  for (const Turn& turn : turns) {
    const double shift_s = turn.start_s - before_s;
    for (const Turn& part : parts) {
      const Turn shared{std::max(part.start_s + shift_s, turn.start_s),
                        std::min(part.end_s + shift_s, turn.end_s)};
      if (shared.start_s < shared.end_s) found.push_back(shared);
    }
    before_s += turn.end_s - turn.start_s;
  }
  return found;
}

std::string described(const Turns& turns) {
  constexpr std::size_t most_named = 6;
  std::string text = fmt::format("{:.1f} s at", seconds_of(turns));
  for (std::size_t i = 0; i < std::min(turns.size(), most_named); ++i) {
    text += fmt::format("{} {:.1f}-{:.1f}", i == 0 ? "" : ",", turns[i].start_s, turns[i].end_s);
  }
  return turns.size() > most_named ? fmt::format("{} and {} more", text, turns.size() - most_named)
                                   : text;
}

}  // namespace earmark::diarization
