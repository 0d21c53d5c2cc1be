#include "apps/search/speakers/origin.hpp"

#include <algorithm>
#include <cmath>

#include "nodes/audio/source.hpp"

namespace earmark::speakers {

Turns tidied(Turns turns) {
  std::ranges::sort(turns, {}, &diarization::Turn::start_s);
  Turns joined;
  for (const diarization::Turn& turn : turns) {
    if (joined.empty() || turn.start_s > joined.back().end_s) joined.push_back(turn);
    joined.back().end_s = std::max(joined.back().end_s, turn.end_s);
  }
  return joined;
}

Turns without(const Turns& turns, const Turns& taken) {
  Turns rest;
  for (diarization::Turn turn : turns) {
    for (const diarization::Turn& gap : taken) {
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
  for (const diarization::Turn& turn : turns) seconds += turn.end_s - turn.start_s;
  return seconds;
}

audio::Waveform cut(const audio::Waveform& audio, double start_s, const Turns& turns) {
  const auto at = [&](double time_s) {
    const double position = std::round((time_s - start_s) * audio.rate_hz);
    return audio.samples.begin() + static_cast<std::ptrdiff_t>(std::clamp(
                                       position, 0.0, static_cast<double>(audio.samples.size())));
  };
  std::size_t count = 0;
  for (const diarization::Turn& turn : turns) count += at(turn.end_s) - at(turn.start_s);
  audio::Waveform joined{audio.rate_hz};
  joined.samples.reserve(count);
  for (const diarization::Turn& turn : turns) {
    joined.samples.insert(joined.samples.end(), at(turn.start_s), at(turn.end_s));
  }
  return joined;
}

Locator::Locator(std::span<const std::string> arguments) {
  for (const std::string& argument : arguments) {
    const std::string path = audio::source_of(argument).path;
    std::error_code absent;
    if (path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, absent)) {
      pipes_.push_back(path + '/');
    }
  }
}

std::string Locator::operator()(const std::string& path) const {
  const auto holds = [&](const std::string& pipe) { return (path + '/').starts_with(pipe); };
  return std::ranges::any_of(pipes_, holds) ? "" : (folder_ / path).lexically_normal().string();
}

}  // namespace earmark::speakers
