#include "nodes/neural/diarization_utterances.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <utility>

namespace earmark::neural {
namespace {

constexpr std::int32_t nobody = Segmentation::nobody;

std::size_t frame_at(double time_s) { return std::lround(time_s / Segmentation::shift_s); }

/// The value whose key is nearest to `frame`. There must be one.
std::size_t nearest_to(std::size_t frame, const std::map<std::size_t, std::size_t>& values) {
  const auto after = values.lower_bound(frame);
  if (after == values.begin()) return after->second;
  const auto before = std::prev(after);
  const bool is_before = after == values.end() || frame - before->first <= after->first - frame;
  return (is_before ? before : after)->second;
}

/// Adds the utterance whole, or as its parts.
void add_in_parts(Utterance whole, const UtteranceOptions& options, std::vector<Utterance>& all) {
  std::vector<std::size_t>& frames = whole.frames;
  const std::size_t least = std::max<std::size_t>(frame_at(options.shortest_part_s), 1);
  std::size_t cut = 0, longest_step = 1;
  for (std::size_t i = least; i + least <= frames.size(); ++i) {
    if (frames[i] - frames[i - 1] <= longest_step) continue;
    longest_step = frames[i] - frames[i - 1];
    cut = i;
  }
  if (cut == 0 || whole.seconds() <= options.longest_s) return all.push_back(std::move(whole));
  Utterance rest = whole;
  rest.frames.erase(rest.frames.begin(), rest.frames.begin() + static_cast<std::ptrdiff_t>(cut));
  frames.resize(cut);
  add_in_parts(std::move(whole), options, all);
  add_in_parts(std::move(rest), options, all);
}

/// The talker other than `talker` who has a frame nearest to `frame`.
std::size_t nearest_other(std::size_t frame, std::size_t talker,
                          std::span<const std::vector<std::size_t>> frames) {
  std::pair<std::size_t, std::size_t> nearest{std::numeric_limits<std::size_t>::max(), 0};
  for (std::size_t other = 0; other < frames.size(); ++other) {
    if (other == talker) continue;
    const auto after = std::ranges::lower_bound(frames[other], frame);
    if (after != frames[other].end()) nearest = std::min(nearest, {*after - frame, other});
    if (after != frames[other].begin()) nearest = std::min(nearest, {frame - after[-1], other});
  }
  return nearest.second;
}

/// Each talker's frames, in order.
std::vector<std::vector<std::size_t>> frames_of_talkers(
    const Segmentation& segmentation, std::span<const Utterance> utterances,
    std::span<const std::optional<std::size_t>> talkers, const TurnOptions& options) {
  std::map<std::int32_t, std::map<std::size_t, std::size_t>> known;
  std::vector<std::vector<std::size_t>> frames;
  for (std::size_t i = 0; i < utterances.size(); ++i) {
    const std::optional<std::size_t>& talker = talkers[i];
    if (!talker) continue;
    frames.resize(std::max(frames.size(), *talker + 1));
    for (const std::size_t t : utterances[i].frames) known[utterances[i].local_talker][t] = *talker;
  }
  std::map<std::size_t, std::size_t> doubled;  // The talker who is both voices of a frame.
  for (std::size_t t = 0; t < segmentation.frames.size(); ++t) {
    for (const std::int32_t local : segmentation.frames[t]) {
      if (!known.contains(local)) continue;
      const std::size_t talker = nearest_to(t, known[local]);
      if (frames[talker].empty() || frames[talker].back() != t) {
        frames[talker].push_back(t);
      } else {
        doubled[t] = talker;
      }
    }
  }
  if (frames.size() == 1) {
    if (!options.least_unknown_s || doubled.size() <= frame_at(*options.least_unknown_s)) {
      return frames;
    }
    frames.push_back({doubled.begin()->first});
    doubled.erase(doubled.begin());
  }
  std::vector<std::vector<std::size_t>> all = frames;
  for (const auto& [t, talker] : doubled) all[nearest_other(t, talker, frames)].push_back(t);
  for (std::vector<std::size_t>& own : all) std::ranges::sort(own);
  return all;
}

std::vector<std::size_t> without_short_runs(std::span<const std::size_t> frames,
                                            std::size_t least) {
  std::vector<std::size_t> kept;
  for (std::size_t first = 0, end = 1; first < frames.size(); first = end++) {
    while (end < frames.size() && frames[end] == frames[end - 1] + 1) ++end;
    if (end - first >= least)
      std::ranges::copy(frames.subspan(first, end - first), back_inserter(kept));
  }
  return kept;
}

}  // namespace

std::vector<std::int32_t> talker_of_frames(const diarization::Diarization& guide,
                                           std::size_t count) {
  std::vector<std::int32_t> talkers(count, nobody);
  for (std::int32_t talker = 0; talker < std::ssize(guide.talkers); ++talker) {
    for (const diarization::Turn& turn : guide.talkers[talker].turns) {
      const std::size_t end = std::min(frame_at(turn.end_s), count);
      for (std::size_t t = frame_at(turn.start_s); t < end; ++t) talkers[t] = talker;
    }
  }
  return talkers;
}

std::vector<Utterance> utterances_of(const Segmentation& segmentation, const sad::Speech& speech,
                                     std::span<const std::int32_t> guide,
                                     const UtteranceOptions& options) {
  struct Frames {
    std::vector<std::size_t> all;
    std::map<std::int32_t, std::vector<std::size_t>> clean;  ///< By the guide's talker.
  };
  std::map<std::int32_t, Frames> locals;
  for (std::size_t t = 0; t < segmentation.frames.size(); ++t) {
    const auto [first, second] = segmentation.frames[t];
    if (first == nobody) continue;
    locals[first].all.push_back(t);
    if (second != nobody) {
      locals[second].all.push_back(t);
    } else if (speech.frames[t] != 0) {
      locals[first].clean[guide[t]].push_back(t);
    }
  }
  std::vector<Utterance> utterances;
  for (auto& [local, frames] : locals) {
    const std::size_t before = utterances.size();
    for (auto& [guide_talker, clean] : frames.clean) {
      if (clean.size() < frame_at(options.shortest_s)) continue;
      add_in_parts({local, guide_talker, std::move(clean)}, options, utterances);
    }
    if (utterances.size() == before && frames.all.size() >= frame_at(options.shortest_doubtful_s)) {
      const auto spoken =
          std::ranges::count_if(frames.all, [&](auto t) { return speech.frames[t] != 0; });
      const bool may_be_noise = 2 * spoken < std::ssize(frames.all);
      utterances.push_back({local, nobody, std::move(frames.all), true, may_be_noise});
    }
  }
  std::ranges::stable_sort(utterances, {},
                           [](const Utterance& utterance) { return utterance.frames[0]; });
  return utterances;
}

std::vector<diarization::Turns> turns_of(const Segmentation& segmentation,
                                         std::span<const Utterance> utterances,
                                         std::span<const std::optional<std::size_t>> talkers,
                                         std::span<const std::int32_t> guide,
                                         const TurnOptions& options) {
  std::vector<std::vector<std::size_t>> frames =
      frames_of_talkers(segmentation, utterances, talkers, options);
  std::vector<bool> is_pause(guide.size());
  for (std::size_t t = 0; t < guide.size(); ++t) is_pause[t] = guide[t] != nobody;
  for (std::vector<std::size_t>& own : frames) {
    own = without_short_runs(own, frame_at(options.shortest_run_s));
    for (const std::size_t t : own) is_pause[t] = false;
  }
  // Takes up to `most` frames of the pause that comes next to `from` in a direction.
  const auto take = [&](std::vector<std::size_t>& own, std::size_t from, int step, auto most) {
    for (std::size_t t = from + step; most > 0 && t < guide.size() && is_pause[t]; t += step) {
      own.push_back(t);
      is_pause[t] = false;
      --most;
    }
  };

  std::vector<diarization::Turns> turns;
  for (std::vector<std::size_t>& own : frames) {
    const std::vector<std::size_t> spoken = own;
    for (std::size_t i = 1; i < spoken.size(); ++i) {
      const std::size_t gap = spoken[i] - spoken[i - 1] - 1;
      const auto first = is_pause.begin() + static_cast<std::ptrdiff_t>(spoken[i - 1] + 1);
      if (gap <= frame_at(options.longest_pause_s) &&
          std::all_of(first, first + static_cast<std::ptrdiff_t>(gap), std::identity())) {
        take(own, spoken[i - 1], 1, gap);
      }
    }
    for (const std::size_t t : spoken) {
      for (const int step : {-1, 1}) take(own, t, step, frame_at(options.margin_s));
    }
    std::ranges::sort(own);
    turns.push_back(times_of(own));
  }
  return turns;
}

diarization::Turns times_of(std::span<const std::size_t> frames) {
  const auto start_of = [](std::size_t t) {
    return static_cast<double>(t) * Segmentation::shift_s;
  };
  diarization::Turns turns;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (i == 0 || frames[i] > frames[i - 1] + 1) turns.push_back({start_of(frames[i])});
    turns.back().end_s = start_of(frames[i] + 1);
  }
  return turns;
}

}  // namespace earmark::neural
