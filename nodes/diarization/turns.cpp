#include "nodes/diarization/turns.hpp"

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

}  // namespace earmark::diarization
