#include "nodes/vectors/domain.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/regression.hpp"

namespace earmark::vectors {
namespace {

/// A recording of each voice, then a second of each, and so on.
std::vector<const Recording*> members_of(const VoiceGroups& voices) {
  // In a cohort of very few voices, more would let a person outweigh everybody else.
  const std::size_t takes = voices.size() < few_voices ? 2 : 4;
  std::vector<const Recording*> members;
  for (std::size_t take = 0; take < takes; ++take) {
    for (const auto& recordings : voices) {
      if (take < recordings.size()) members.push_back(recordings[take]);
    }
  }
  return members;
}

std::vector<float> mean_of(std::span<const Recording* const> recordings,
                           Embedding Recording::*which) {
  std::vector<float> mean((recordings.front()->*which).values.size());
  for (const Recording* recording : recordings) {
    numeric::add_scaled(mean, 1 / static_cast<float>(recordings.size()),
                        (recording->*which).values);
  }
  return mean;
}

double squared_distance(std::vector<float> from, std::span<const float> to) {
  numeric::add_scaled(from, -1, to);
  return numeric::dot(from, from);
}

/// How much of the step from `before` to the voices' mean comes from which voices were drawn, and
/// not from their kind of audio (James and Stein, 1961).
double share_of_chance(const VoiceGroups& voices, const std::vector<float>& mean,
                       std::span<const float> before) {
  double scatter = 0;
  for (const auto& recordings : voices) {
    scatter += squared_distance(mean_of(recordings, &Recording::embedding), mean);
  }
  const auto count = static_cast<double>(voices.size());
  return std::min(1.0, scatter / (count * (count - 1) * squared_distance(mean, before) + 1e-12));
}

}  // namespace

CohortStatistics::CohortStatistics(std::vector<float> scores) {
  if (scores.size() < 2) throw std::runtime_error("a cohort needs at least two members");
  std::sort(scores.begin(), scores.end(), std::greater<>());
  const auto kept = std::span(scores)
                        .first(std::max<std::size_t>(2, (2 * scores.size() + 2) / 3))
                        .subspan(std::min<std::size_t>(scores.size() / 25, 7));
  double squares = 0;
  for (const double score : kept) {
    mean += score / static_cast<double>(kept.size());
    squares += score * score / static_cast<double>(kept.size());
  }
  deviation = std::sqrt(std::max(squares - mean * mean, 1e-8));
}

double ImpostorScale::carry(double score, bool with_member, const ImpostorScale& wanted) const {
  const double wanted_width = wanted.high - wanted.low;
  // A tail needs many voices to show itself. Until they fill the cohort, it is also a wider one.
  const auto count = static_cast<double>(voices);
  const double width = std::max(high - low, std::clamp(1.5 - count / 75, 0.7, 1.2) * wanted_width);
  const double margin = width * 2.5 / std::sqrt(count + 6);
  return wanted.low +
         (score + (with_member ? drop_for_members : 0) - low - margin) * wanted_width / width;
}

double normalised_score(double dot, double length, const CohortStatistics& statistics,
                        const Voice& voice) {
  return ((dot - statistics.mean) / statistics.deviation +
          (dot / length - voice.cohort.mean) / voice.cohort.deviation) /
         2;
}

Domain::Domain(const VoiceGroups& voices, std::size_t cohort_size) {
  const Members members = members_of(voices);
  fit_centres(members);
  cohort_ = cohort_of(members, cohort_size, 0);

  Observations distances(2);
  for (const Recording* member : members) {
    distances.add({1, 1 / member->texture.speech_s}, distance_of(member->texture));
  }
  const std::vector<double> line = least_squares(distances);
  if (line[0] > 0 && line[1] > 0) {
    lasting_distance_ = line[0];
    passing_distance_s_ = line[1];
  }
  novelty_offset_ = novelty_of_most(members);
}

Domain Domain::moved_to(const VoiceGroups& voices) const {
  const Members members = members_of(voices);
  Domain moved = *this;
  moved.fit_centres(members);
  const auto kept = static_cast<float>(share_of_chance(voices, moved.centre_, centre_));
  for (std::size_t i = 0; i < centre_.size(); ++i) {
    moved.centre_[i] = std::lerp(moved.centre_[i], centre_[i], kept);
  }
  const std::size_t size = cohort_.rows();
  moved.cohort_ = moved.cohort_of(members, size, std::min<std::size_t>(size, 120));
  // A sample that is more uniform than the training audio must not narrow what counts as usual.
  moved.novelty_offset_ += std::max(0.0, moved.novelty_of_most(members));
  return moved;
}

void Domain::fit_centres(const Members& members) {
  centre_ = mean_of(members, &Recording::embedding);
  usual_texture_ = mean_of(members, &Recording::texture);
  texture_weights_.clear();
  for (std::size_t i = 0; i < usual_texture_.size(); ++i) {
    double variance = 0;
    for (const Recording* member : members) {
      variance += std::pow(member->texture.values[i] - usual_texture_[i], 2) / members.size();
    }
    texture_weights_.push_back(static_cast<float>(1 / std::sqrt(std::max(variance, 1.0))));
  }
}

void Domain::loaded() const {
  if (texture_weights_.size() != usual_texture_.size()) {
    throw std::runtime_error("a domain does not have a weight for each part of its texture");
  }
}

PackedRows Domain::cohort_of(const Members& members, std::size_t most, std::size_t least) const {
  return {std::clamp(members.size(), least, most), centre_.size(), [&](std::size_t r) {
            return r < members.size() ? direction_of(members[r]->embedding) : cohort_.row(r);
          }};
}

double Domain::novelty_of_most(const Members& members) const {
  std::vector<double> novelties;
  for (const Recording* member : members) novelties.push_back(novelty_of(member->texture));
  return quantile(novelties, 0.95);
}

double Domain::distance_of(const Embedding& texture) const {
  std::vector<float> difference = texture.values;
  numeric::add_scaled(difference, -1, usual_texture_);
  for (std::size_t i = 0; i < difference.size(); ++i) difference[i] *= texture_weights_[i];
  return numeric::dot(difference, difference) + 1e-9;
}

double Domain::novelty_of(const Embedding& texture) const {
  const double expected = lasting_distance_ + passing_distance_s_ / texture.speech_s;
  return std::log(distance_of(texture) / expected) - novelty_offset_;
}

std::vector<float> Domain::direction_of(const Embedding& embedding) const {
  std::vector<float> direction = embedding.values;
  numeric::add_scaled(direction, -1, centre_);
  scale_to_unit_length(direction);
  return direction;
}

Voice Domain::place(const Embedding& embedding, const Embedding& texture, double same_voice) const {
  Voice voice{.direction = direction_of(embedding),
              .speech_s = embedding.speech_s,
              .novelty = novelty_of(texture)};
  voice.cohort_scores = cohort_.multiply(voice.direction);
  voice.cohort = CohortStatistics(voice.cohort_scores);
  // Twice the grouping's bar, since one cohort member decides and not an average.
  voice.is_member = std::ranges::max(voice.cohort_scores) >
                    2 * same_voice * reliability(std::max(voice.speech_s, 15.0));
  return voice;
}

}  // namespace earmark::vectors
