#include "nodes/sad/hmm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "graph/parallel.hpp"
#include "nodes/features/transforms.hpp"
#include "nodes/gmm/training.hpp"

namespace earmark::sad {
namespace {

constexpr double stretch_s = 30;
constexpr float loud_range_db = 12;
constexpr float audible_range_db = 45;
/// No one frame counts for more, since the mixtures are overconfident far from their training.
constexpr float most_log_ratio = 6;

/// A percentile of levels in dB, to the nearest quarter: a histogram is quicker than a selection.
class LevelHistogram {
 public:
  void add(float level_db) {
    ++counts_[static_cast<int>(std::clamp((level_db + 150) * 4, 0.0F, counts_.size() - 1.0F))];
    ++total_;
  }
  bool empty() const { return total_ == 0; }
  float percentile(double share) const {
    std::size_t bin = 0;
    for (double seen = counts_[0]; seen <= share * total_;) seen += counts_[++bin];
    return bin / 4.0F - 150;
  }

 private:
  std::array<std::uint32_t, 1200> counts_{};
  std::size_t total_ = 0;
};

void observe_stretch(const numeric::Matrix& cepstra, std::span<const float> log_energy,
                     const Speech& guide, std::size_t begin, std::size_t end, Observations& out) {
  const auto level = [&](std::size_t t) {
    return log_energy[t] * (10 / std::numbers::ln10_v<float>);
  };
  LevelHistogram spoken;
  for (std::size_t t = begin; t < end; ++t) {
    if (guide.frames[t] != 0) spoken.add(level(t));
  }
  if (spoken.empty()) return;
  const float peak = spoken.percentile(0.9);
  const std::size_t columns = cepstra.columns();
  std::vector<float> mean(columns);
  std::size_t loud = 0;
  LevelHistogram sounding;
  for (std::size_t t = begin; t < end; ++t) {
    // Digital silence says nothing of the noise between words.
    if (level(t) > peak - 80) sounding.add(level(t));
    if (level(t) > peak - audible_range_db) out.evidence[t] = Observations::Evidence::open;
    if (guide.frames[t] == 0 || level(t) < peak - loud_range_db) continue;
    out.evidence[t] = Observations::Evidence::speech;
    const float* row = cepstra.row(t).data();
    for (std::size_t d = 0; d < columns; ++d) mean[d] += row[d];
    ++loud;
  }
  if (loud == 0) throw std::runtime_error("the energy is out of range");
  for (float& value : mean) value /= loud;
  const float noise = std::max(sounding.percentile(0.03), peak - audible_range_db);
  for (std::size_t t = begin; t < end; ++t) {
    const float* from = cepstra.row(t).data();
    float* row = out.frames.row(t).data();
    for (std::size_t d = 0; d < columns; ++d) row[d] = from[d] - mean[d];
    row[columns] = std::clamp(level(t) - peak, -audible_range_db, 6.0F);
    row[columns + 1] = std::clamp(level(t) - noise, -3.0F, audible_range_db);
  }
}

/// The log-ratio of speech to non-speech for the frames from `first` on.
void weigh_frames(const Hmm& hmm, const Observations& observations, std::size_t first,
                  std::span<float> ratios) {
  // Only the frames that their level leaves open need the mixtures.
  using Evidence = Observations::Evidence;
  const auto evidence = std::span(observations.evidence).subspan(first, ratios.size());
  numeric::Matrix open(std::ranges::count(evidence, Evidence::open), observations.frames.columns());
  for (std::size_t t = 0, row = 0; t < evidence.size(); ++t) {
    if (evidence[t] != Evidence::open) continue;
    std::copy_n(observations.frames.row(first + t).data(), open.columns(), &open(row++, 0));
  }
  const gmm::Frames frames(open);
  const std::vector<float> quiet = gmm::log_likelihoods(hmm.states[0], frames);
  const std::vector<float> spoken = gmm::log_likelihoods(hmm.states[1], frames);
  for (std::size_t t = 0, row = 0; t < evidence.size(); ++t) {
    if (evidence[t] == Evidence::open) {
      ratios[t] = std::clamp(spoken[row] - quiet[row], -most_log_ratio, most_log_ratio);
      ++row;
    } else {
      ratios[t] = evidence[t] == Evidence::speech ? most_log_ratio : -most_log_ratio;
    }
  }
}

/// What one example teaches: its frames in each state, and how often it leaves that state.
struct Lesson {
  std::array<std::vector<float>, 2> frames;
  std::array<double, 2> stays{};
  std::array<double, 2> leaves{};
  std::size_t columns = 0;
};

Lesson lesson_from(const Observations& observations, const Speech& labels,
                   std::size_t most_frames) {
  Lesson lesson{.columns = observations.frames.columns()};
  const std::size_t count = observations.frames.rows();
  for (std::size_t t = 0; t < count; ++t) {
    const std::size_t state = labels.frames.at(t) != 0 ? 1 : 0;
    if (t + 1 < count)
      ++(labels.frames[t + 1] == labels.frames[t] ? lesson.stays : lesson.leaves)[state];
    if (t % (count / most_frames + 1) != 0) continue;
    const auto row = observations.frames.row(t);
    lesson.frames[state].insert(lesson.frames[state].end(), row.begin(), row.end());
  }
  return lesson;
}

Hmm learn(const std::vector<Lesson>& lessons, std::size_t gaussians) {
  Hmm hmm;
  for (const std::size_t state : {0, 1}) {
    const gmm::Recordings frames(lessons.size(), [&](std::size_t i) {
      const std::vector<float>& values = lessons[i].frames[state];
      auto part =
          std::make_shared<numeric::Matrix>(values.size() / lessons[i].columns, lessons[i].columns);
      std::copy(values.begin(), values.end(), part->values().begin());
      return part;
    });
    const std::size_t affordable = frames.frames() / gmm::least_frames_per_gaussian;
    if (affordable == 0) {
      throw std::runtime_error(fmt::format(
          "the recordings hold {} frames of {}, and the speech detector needs at least {}; add "
          "recordings with both speech and pauses",
          frames.frames(), state == 1 ? "speech" : "non-speech", gmm::least_frames_per_gaussian));
    }
    hmm.states[state] =
        gmm::train_mixture(frames, {.gaussians = std::min(gaussians, affordable), .passes = 3});
    double stays = 1;
    double leaves = 1;
    for (const Lesson& lesson : lessons) {
      stays += lesson.stays[state];
      leaves += lesson.leaves[state];
    }
    hmm.leaving[state] = leaves / (stays + leaves);
  }
  return hmm;
}

}  // namespace

Observations::Observations(const features::Features& cepstra, const features::Features& energy,
                           const Speech& guide)
    : frames(cepstra.frames.rows(), cepstra.frames.columns() + 2),
      evidence(frames.rows(), Evidence::silence),
      shift_s(cepstra.shift_s) {
  const std::size_t count = frames.rows();
  features::require_frames(cepstra, guide.frames.size());
  features::require_frames(energy, count);
  const auto levels = energy.frames.values();
  if (energy.frames.columns() != 1 || !std::all_of(levels.begin(), levels.end(), [](float level) {
        return std::isfinite(level);
      })) {
    throw std::runtime_error("the energy is not one finite column; connect a features.energy node");
  }
  const std::size_t stretches = std::max(1L, std::lround(cepstra.seconds() / stretch_s));
  graph::for_each_block(stretches, 1, [&](std::size_t i, std::size_t next) {
    observe_stretch(cepstra.frames, levels, guide, i * count / stretches, next * count / stretches,
                    *this);
  });
}

Speech Hmm::detect(const Observations& observations) const {
  std::vector<float> ratios(observations.evidence.size());
  graph::for_each_block(ratios.size(), 8192, [&](std::size_t begin, std::size_t end) {
    weigh_frames(*this, observations, begin, std::span(ratios).subspan(begin, end - begin));
  });
  return {viterbi(ratios, leaving), observations.shift_s};
}

void Hmm::loaded() const {
  const auto is_chance = [](double value) { return value > 0 && value < 1; };
  if (states[0].dimensions() != states[1].dimensions() || !is_chance(leaving[0]) ||
      !is_chance(leaving[1])) {
    throw std::runtime_error("a stored speech detector's parts do not agree");
  }
}

std::vector<std::uint8_t> viterbi(std::span<const float> log_ratios,
                                  std::array<double, 2> leaving) {
  const std::array stay{std::log1p(-leaving[0]), std::log1p(-leaving[1])};
  const std::array leave{std::log(leaving[0]), std::log(leaving[1])};
  // Bit s of a frame's byte is the best state before it, if it is in state s.
  std::vector<std::uint8_t> path(log_ratios.size());
  double lead = 0;  // of the best path that ends in speech, over the best that does not
  for (std::size_t t = 0; t < path.size(); ++t) {
    path[t] = (lead + leave[1] > stay[0] ? 1 : 0) | (lead + stay[1] > leave[0] ? 2 : 0);
    if (t > 0) lead = std::max(lead + stay[1], leave[0]) - std::max(lead + leave[1], stay[0]);
    lead += log_ratios[t];
  }
  std::uint8_t state = lead > 0 ? 1 : 0;
  for (std::size_t t = path.size(); t-- > 0;) state = (std::exchange(path[t], state) >> state) & 1;
  return path;
}

Hmm train_hmm(std::size_t count, const std::function<HmmExample(std::size_t)>& load,
              std::size_t gaussians, std::size_t viterbi_passes) {
  const std::size_t frames_each =
      std::max<std::size_t>(1, 2500 * gaussians / std::max<std::size_t>(count, 1));
  std::optional<Hmm> hmm;
  for (std::size_t pass = 0; pass <= viterbi_passes; ++pass) {
    std::vector<Lesson> lessons(count);
    graph::for_each_block(count, 1, [&](std::size_t i, std::size_t) {
      HmmExample example = load(i);
      if (hmm && !example.labels_are_true) example.labels = hmm->detect(example.observations);
      lessons[i] = lesson_from(example.observations, example.labels, frames_each);
    });
    hmm = learn(lessons, gaussians);
  }
  return *hmm;
}

}  // namespace earmark::sad
