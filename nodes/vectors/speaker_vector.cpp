#include "nodes/vectors/speaker_vector.hpp"

#include <algorithm>
#include <cmath>

#include "graph/failure.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::vectors {
namespace {

/// Updates are too varied when, after this much weight of them, they are less like each other than
/// this share of their likeness to the anchor.
constexpr double weight_to_judge_variety = 4;
constexpr double least_share_of_likeness = 0.55;

/// Fewer neighbours than this may all be the speaker's own odd recordings.
constexpr std::size_t neighbours_of_a_crowd = 8;

float factor_in_sum(const CentredEmbedding& voice, double weight) {
  return static_cast<float>(weight * std::sqrt(reliability(voice.speech_s)));
}

}  // namespace

void VoiceSum::add(const CentredEmbedding& voice, double weight) {
  if (sum_.empty()) {
    sum_.resize(voice.direction.size());
    cohort_scores_.resize(voice.cohort_scores.size());
  }
  numeric::add_scaled(sum_, factor_in_sum(voice, weight), voice.direction);
  numeric::add_scaled(cohort_scores_, factor_in_sum(voice, weight), voice.cohort_scores);
  length_ = std::sqrt(numeric::long_dot(sum_, sum_));
  cohort_ = CohortStatistics(cohort_scores_, voice.nearest);
}

double VoiceSum::dot(const CentredEmbedding& voice) const {
  return numeric::long_dot(sum_, voice.direction);
}

double VoiceSum::score(double dot, const CentredEmbedding& voice) const {
  return ((dot - cohort_.mean) / cohort_.deviation +
          (dot / length_ - voice.cohort.mean) / voice.cohort.deviation) /
         2;
}

void SurroundingsSum::add(const CentredEmbedding& voice, double weight, double length) {
  const Surroundings& around = voice.surroundings.value();
  if (texture.empty()) {
    texture.resize(around.texture.size());
    scores.resize(around.scores.size());
  }
  speech_s += weight * voice.speech_s;
  const auto share = static_cast<float>(weight * voice.speech_s / speech_s);
  for (float& value : texture) value *= 1 - share;
  numeric::add_scaled(texture, share, around.texture);
  numeric::add_scaled(scores, factor_in_sum(voice, weight), around.scores);
  neighbours = {scores, neighbours_of(scores), around.scale.shrinkage(speech_s), length};
}

void UpdateVariety::add(const CentredEmbedding& voice, double weight, double with_anchor,
                        double with_updates) {
  if (updates_size_ > 0) {
    weight_ += weight;
    with_anchor_ += weight * with_anchor;
    with_updates_ += weight * with_updates / updates_size_;
  }
  updates_size_ +=
      factor_in_sum(voice, weight) * voice.surroundings.value().scale.shrinkage(voice.speech_s, 0);
}

bool UpdateVariety::is_too_varied() const {
  return weight_ >= weight_to_judge_variety &&
         with_updates_ < least_share_of_likeness * with_anchor_;
}

void SpeakerVector::add(const CentredEmbedding& voice, graph::Weight given) {
  if (!(voice.speech_s > 0) ||
      !std::isfinite(numeric::long_dot(voice.direction, voice.direction))) {
    throw graph::NothingToUse("no speech that a model can learn from");
  }
  if (voice.surroundings && !around_) around_.emplace();
  const double weight = given.value;
  if (given.is_confirmed) {
    anchor_.add(voice, weight);
    if (around_) around_->anchor.add(voice, weight, anchor_.length());
    speech_s_ += voice.speech_s;
    novelty_s_ += voice.novelty * voice.speech_s;
  } else {
    if (!adapted_) adapted_ = anchor_;
    uncertain_weight_ += weight;
    if (around_) {
      const double dot = anchor_.dot(voice);
      around_->variety.add(voice, weight,
                           dot / anchor_.length() / around_->anchor.neighbours.shrinkage,
                           adapted_->dot(voice) - dot);
    }
  }
  if (adapted_) adapted_->add(voice, weight);
  if (around_) around_->adapted.add(voice, weight, (adapted_ ? *adapted_ : anchor_).length());
}

Comparison SpeakerVector::compare(const CentredEmbedding& voice) const {
  const VoiceSum& adapted = adapted_ ? *adapted_ : anchor_;
  const double anchor_dot = anchor_.dot(voice);
  const double adapted_dot = adapted_ ? adapted.dot(voice) : anchor_dot;
  const ScorePair scores{anchor_.score(anchor_dot, voice), adapted.score(adapted_dot, voice)};
  // Development lists seldom give a model more, so calibration could not speak for it.
  const double updates = std::min(uncertain_weight_, 8.0);
  Comparison comparison{
      .anchor_score = scores.anchor,
      .adapted_score = scores.adapted,
      .adaptation = updates / (updates + 2),
      .reliability = std::sqrt(reliability(speech_s_) * reliability(voice.speech_s)),
      .novelty = std::min(voice.novelty, (novelty_s_ / speech_s_ + voice.novelty) / 2),
      .by_training = scores,
      .cosine = anchor_dot / anchor_.length(),
      .cohort_deviation = std::sqrt(anchor_.cohort_deviation() * voice.cohort.deviation)};
  if (!around_ || !voice.surroundings) return comparison;

  const Surroundings& around = *voice.surroundings;
  comparison.shared_texture = numeric::dot(around_->anchor.texture, around.texture);
  comparison.is_many_people = around_->variety.is_too_varied();
  if (around_->anchor.neighbours.count >= neighbours_of_a_crowd) {
    comparison.neighbours_cosine = around_->anchor.neighbours.mean * around.neighbours.shrinkage;
  }
  if (around.speak_for(around_->anchor.texture) &&
      (!adapted_ || around.speak_for(around_->adapted.texture))) {
    const auto normalised = [&](double cosine, const SurroundingsSum& sum) {
      return neighbour_score(cosine, sum.neighbours, around.neighbours, around.scale);
    };
    comparison.neighbours_texture = numeric::dot(around.texture, around.neighbours_texture);
    comparison.by_neighbours = {normalised(comparison.cosine, around_->anchor),
                                normalised(adapted_dot / adapted.length(), around_->adapted)};
  }
  return comparison;
}

}  // namespace earmark::vectors
