#include "nodes/vectors/speaker_vector.hpp"

#include <algorithm>
#include <cmath>

#include "graph/failure.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::vectors {

void VoiceSum::add(const Voice& voice, double weight) {
  if (sum_.empty()) {
    sum_.resize(voice.direction.size());
    cohort_scores_.resize(voice.cohort_scores.size());
  }
  const auto factor = static_cast<float>(weight * std::sqrt(reliability(voice.speech_s)));
  numeric::add_scaled(sum_, factor, voice.direction);
  numeric::add_scaled(cohort_scores_, factor, voice.cohort_scores);
  length_ = std::sqrt(numeric::long_dot(sum_, sum_));
  cohort_ = CohortStatistics(cohort_scores_);
}

double VoiceSum::score(const Voice& voice) const {
  return normalised_score(numeric::long_dot(sum_, voice.direction), length_, cohort_, voice);
}

void SpeakerVector::add(const Voice& voice, graph::Weight weight) {
  if (!(voice.speech_s > 0) ||
      !std::isfinite(numeric::long_dot(voice.direction, voice.direction))) {
    throw graph::NothingToUse("no speech that a model can learn from");
  }
  if (weight.is_confirmed) {
    anchor_.add(voice, weight.value);
    speech_s_ += voice.speech_s;
    novelty_s_ += voice.novelty * voice.speech_s;
  } else {
    if (!adapted_) adapted_ = anchor_;
    uncertain_weight_ += weight.value;
  }
  if (adapted_) adapted_->add(voice, weight.value);
}

Comparison SpeakerVector::compare(const Voice& voice) const {
  const double anchor_score = anchor_.score(voice);
  // Development lists seldom give a model more, so calibration could not speak for it.
  const double updates = std::min(uncertain_weight_, 8.0);
  return {.anchor_score = anchor_score,
          .adapted_score = adapted_ ? adapted_->score(voice) : anchor_score,
          .adaptation = updates / (updates + 2),
          .reliability = std::sqrt(reliability(speech_s_) * reliability(voice.speech_s)),
          .novelty = std::min(voice.novelty, (novelty_s_ / speech_s_ + voice.novelty) / 2)};
}

}  // namespace earmark::vectors
