#include "nodes/vectors/worst_case.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/regression.hpp"

namespace earmark::vectors {
namespace {

constexpr WorstCaseOptions worst_case_options;

/// From 0 at `first` to 1 at `full`.
double ramp(double value, double first, double full) {
  return std::clamp((value - first) / (full - first), 0.0, 1.0);
}

/// They are bounded, so that no one of them can talk the others round.
std::array<double, 5> signs_of_distortion(const Comparison& comparison) {
  return {1, comparison.reliability, std::log(comparison.cohort_deviation),
          std::clamp(comparison.shared_texture, -1.0, 3.0),
          std::clamp(comparison.novelty, -1.0, 3.0)};
}

std::vector<KnownTrial> scored_by(std::span<const KnownTrial> trials, const auto& score_of) {
  std::vector<KnownTrial> scored(trials.begin(), trials.end());
  for (KnownTrial& trial : scored) trial.score = score_of(trial.comparison);
  return scored;
}

}  // namespace

WorstCase::WorstCase(std::span<const KnownTrial> plain, std::span<const DistortedTrials> distorted)
    : usual_(scored_by(plain, [](const Comparison& one) { return one.by_training.anchor; })) {
  Observations signs(5);
  for (const KnownTrial& trial : plain) signs.add(signs_of_distortion(trial.comparison), 0);
  for (const auto& [trials, cohort_scores] : distorted) {
    std::vector<double> cosines;
    std::vector<double> shared;
    for (const KnownTrial& trial : trials) {
      signs.add(signs_of_distortion(trial.comparison), 1);
      cosines.push_back(trial.comparison.cosine);
      shared.push_back(trial.comparison.shared_texture);
    }
    conditions_.push_back(
        {ImpostorSpread(scored_by(trials, [](const Comparison& one) { return one.cosine; })),
         quantile(shared, 0.5)});
    if (quantile(cosines, 0.5) > worst_case_options.collapsed_cosine &&
        conditions_.back().shared_texture * worst_case_options.full_share <
            worst_case_options.least_texture) {
      conditions_.back().collapse = cohort_scores;
    }
  }
  distortion_weights_ = logistic_regression(signs, 0.5);
}

double WorstCase::score_of(double cosine, const Comparison& comparison,
                           const CentredEmbedding& voice) const {
  const WorstCaseOptions& options = worst_case_options;
  const ImpostorScale usual = usual_.scale_at(comparison.reliability);
  const auto in = [&](const Condition& condition) {
    return condition.cosines.scale_at(comparison.reliability).moved(cosine, usual);
  };
  // Each condition lowers the score by as much as it applies, from the mildest on.
  double score = -HUGE_VAL;
  for (const Condition& condition : conditions_) score = std::max(score, in(condition));
  const auto allow_for = [&](const Condition& condition, double applies) {
    score = std::min(score, std::lerp(score, in(condition), applies));
  };
  for (const Condition& condition : conditions_) {
    const double share = std::max(comparison.shared_texture, options.least_texture) /
                         std::max(condition.shared_texture, options.least_texture);
    if (condition.collapse.empty())
      allow_for(condition, ramp(share, options.first_share, options.full_share));
  }
  for (const Condition& condition : conditions_) {
    if (condition.collapse.empty()) continue;
    const double gone = numeric::dot(voice.cohort_scores, condition.collapse) /
                        numeric::dot(condition.collapse, condition.collapse);
    allow_for(condition, std::max(options.least_collapse, ramp(gone, 0, options.full_collapse)));
  }
  return score;
}

Comparison WorstCase::operator()(Comparison comparison, const CentredEmbedding& voice) const {
  const WorstCaseOptions& options = worst_case_options;
  const double odds_against =
      (1 - options.prior) / options.prior *
      std::exp(-weighted_sum(distortion_weights_, signs_of_distortion(comparison)));
  comparison.distortion = 1 / (1 + odds_against);
  comparison.worst_case_score = score_of(comparison.cosine, comparison, voice);
  // If its neighbours match the model too, this audio is worse than any that was simulated.
  const ImpostorScale usual = usual_.scale_at(comparison.reliability);
  const bool is_crowd = comparison.neighbours_cosine &&
                        score_of(*comparison.neighbours_cosine, comparison, voice) > usual.high;
  comparison.is_many_people |= is_crowd;
  if (!comparison.by_neighbours) {
    // The two share a texture that the many people met do not, which is itself a distortion.
    if (comparison.neighbours_cosine) comparison.distortion = 1;
    return comparison;
  }

  const double vouched = comparison.shared_texture < options.stray_texture
                             ? 1
                             : ramp(comparison.neighbours_texture / comparison.shared_texture,
                                    options.first_vouching, options.full_vouching);
  const auto joined = [&](double by_neighbours, double by_training) {
    if (is_crowd) return by_neighbours;
    const double own = std::lerp(comparison.safe(by_neighbours), by_neighbours, vouched);
    const double added = std::min((comparison.safe(by_training) - own) / 2,
                                  options.most_added * (usual.high - usual.low));
    return std::max({own, own + added, std::min(by_training, comparison.worst_case_score)});
  };
  comparison.anchor_score = joined(comparison.anchor_score, comparison.by_training.anchor);
  comparison.adapted_score = joined(comparison.adapted_score, comparison.by_training.adapted);
  comparison.distortion = 0;
  // The neighbours may be the speaker's own recordings, so they cannot rule out so high a cosine.
  const double usual_median = usual.low - (usual.high - usual.low) / 2;
  if (comparison.anchor_score < usual.high && comparison.worst_case_score > usual_median) {
    comparison.by_neighbours.reset();
  }
  return comparison;
}

}  // namespace earmark::vectors
