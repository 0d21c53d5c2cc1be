#include "nodes/diarization/voices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/diarization/clustering.hpp"
#include "nodes/features/cepstra.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/features/transforms.hpp"
#include "nodes/sad/durations.hpp"
#include "nodes/sad/energy.hpp"

namespace earmark::diarization {
namespace {

constexpr std::size_t piece_frames = 30;
constexpr std::size_t pause_frames = 20;
constexpr std::size_t least_speech_frames = 20;
constexpr std::size_t frames_for_two_voices = 300;
constexpr double longest_pause_s = 2;
constexpr double margin_s = 0.2;

/// Stretches of about `piece_frames` speech frames each, none of them across a pause.
std::vector<sad::Run> cut_into_stretches(const sad::Speech& speech) {
  std::vector<sad::Run> stretches;
  std::size_t filled = 0;
  for (std::size_t t = 0; t < speech.frames.size(); ++t) {
    if (speech.frames[t] == 0) continue;
    if (stretches.empty() || filled == piece_frames || t - stretches.back().end >= pause_frames) {
      stretches.push_back({t, t});
      filled = 0;
    }
    stretches.back().end = t + 1;
    ++filled;
  }
  return stretches;
}

std::vector<Piece> pieces_of(const audio::Waveform& audio, const sad::Speech& speech,
                             std::span<const sad::Run> stretches) {
  const features::Features cepstra = features::normalise(
      features::select(
          features::mfcc(audio, {.filters = 36, .cepstra = Moments::dimensions, .c0 = true}),
          speech.frames, 0),
      features::Moments::mean_and_variance);
  std::vector<Piece> pieces(stretches.size());
  std::size_t row = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    for (std::size_t t = stretches[i].begin; t < stretches[i].end; ++t) {
      if (speech.frames[t] != 0) pieces[i].add(cepstra.frames.row(row++));
    }
  }
  return pieces;
}

/// Turns take a margin for weak sounds at their edges, up to half of the gap to the next.
std::vector<Talker> join_into_turns(std::span<const sad::Run> stretches,
                                    std::span<const std::size_t> talkers, double shift_s,
                                    double length_s) {
  const auto time_of = [&](std::size_t frame) { return static_cast<double>(frame) * shift_s; };
  std::vector<Talker> voices(*std::max_element(talkers.begin(), talkers.end()) + 1);
  double earliest_s = 0;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    const double start_s = time_of(stretches[i].begin), end_s = time_of(stretches[i].end);
    const double latest_s =
        i + 1 < stretches.size() ? (end_s + time_of(stretches[i + 1].begin)) / 2 : length_s;
    std::vector<Turn>& turns = voices[talkers[i]].turns;
    if (i == 0 || talkers[i] != talkers[i - 1] ||
        start_s - time_of(stretches[i - 1].end) > longest_pause_s) {
      turns.push_back({.start_s = std::max(start_s - margin_s, earliest_s)});
    }
    turns.back().end_s = std::min(end_s + margin_s, latest_s);
    earliest_s = latest_s;
  }
  return voices;
}

}  // namespace

std::vector<Talker> find_voices(const audio::Waveform& audio, const ClusterOptions& options) {
  if (audio.rate_hz < 8000 || audio.seconds() > max_window_s) {
    throw std::runtime_error(
        fmt::format("voices are found in up to {} s of audio at 8000 Hz or more, not in {} samples "
                    "at {} Hz; resample it, or cut it into windows",
                    max_window_s, audio.samples.size(), audio.rate_hz));
  }
  // The floor is low, as one talker may be much quieter than another.
  const sad::Speech speech = sad::detect_by_energy(
      features::log_energy(audio), {.floor_below_peak_db = 40, .above_noise_db = 6});
  const std::size_t frames = std::count(speech.frames.begin(), speech.frames.end(), 1);
  if (frames < least_speech_frames) return {};
  const std::vector<sad::Run> stretches = cut_into_stretches(speech);
  const std::vector<std::size_t> talkers =
      frames < frames_for_two_voices ? std::vector<std::size_t>(stretches.size())
                                     : cluster_pieces(pieces_of(audio, speech, stretches), options);
  return join_into_turns(stretches, talkers, speech.shift_s, audio.seconds());
}

}  // namespace earmark::diarization
