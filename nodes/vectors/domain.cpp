#include "nodes/vectors/domain.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/regression.hpp"

namespace earmark::vectors {
namespace {

constexpr std::size_t few_voices = 12;

/// Of all that makes one person's training recordings differ, the share that more speech removes.
constexpr double passing_share = 0.16;

/// A recording of each voice, then a second of each, and so on.
std::vector<const DomainExample*> members_of(const VoiceGroups& voices) {
  // In a cohort of very few voices, more would let a person outweigh everybody else.
  const std::size_t takes = voices.size() < few_voices ? 2 : 4;
  std::vector<const DomainExample*> members;
  for (std::size_t take = 0; take < takes; ++take) {
    for (const auto& recordings : voices) {
      if (take < recordings.size()) members.push_back(recordings[take]);
    }
  }
  return members;
}

std::vector<float> mean_of(std::span<const DomainExample* const> recordings,
                           Embedding DomainExample::*which) {
  std::vector<float> mean((recordings.front()->*which).values.size());
  for (const DomainExample* recording : recordings) {
    numeric::add_scaled(mean, 1 / static_cast<float>(recordings.size()),
                        (recording->*which).values);
  }
  return mean;
}

}  // namespace

CohortStatistics::CohortStatistics(std::vector<float> scores, std::size_t nearest) {
  if (scores.size() < 2) throw std::runtime_error("a cohort needs at least two members");
  std::sort(scores.begin(), scores.end(), std::greater<>());
  const auto kept = nearest > 0 ? std::span(scores).first(std::min(nearest, scores.size()))
                                : std::span(scores)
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

Domain::Domain(const VoiceGroups& voices, std::size_t cohort_size) {
  const Members members = members_of(voices);
  fit_centres(members);
  cohort_ = {std::min(members.size(), cohort_size), centre_.size(),
             [&](std::size_t r) { return direction_of(members[r]->embedding); }};
  people_.emplace(cosine_scale(voices));

  Observations distances(2);
  for (const DomainExample* member : members) {
    distances.add({1, 1 / member->texture.speech_s}, distance_of(member->texture));
  }
  const std::vector<double> line = least_squares(distances);
  if (line[0] > 0 && line[1] > 0) {
    lasting_distance_ = line[0];
    passing_distance_s_ = line[1];
  }
  novelty_offset_ = novelty_of_most(members);
}

Domain Domain::meeting(std::span<const DomainExample> recordings, double same_voice) const {
  std::vector<Person> people;
  for (const auto& [embedding, texture] : recordings) {
    people.push_back({direction_of(embedding), unit_texture(texture), embedding.speech_s});
  }
  Domain domain = *this;
  if (!people_) domain.people_.emplace(cosine_scale({}));
  domain.people_ = domain.people_->with(std::move(people), same_voice);
  return domain;
}

Domain Domain::forgetting() const {
  Domain domain = *this;
  if (people_) domain.people_.emplace(people_->scale());
  return domain;
}

Domain Domain::for_met_voices() const {
  Domain domain = *this;
  domain.are_voices_met_ = true;
  return domain;
}

CosineScale Domain::cosine_scale(const VoiceGroups& voices) const {
  CosineScale scale;
  for (std::size_t r = 0; r < cohort_.rows(); ++r) {
    scale.usual_deviation += neighbour_options.usual_spread / static_cast<double>(cohort_.rows()) *
                             CohortStatistics(cohort_.multiply(cohort_.row(r))).deviation;
  }
  std::vector<double> halves_s;
  for (const auto& recordings : voices) {
    if (recordings.size() < 2) continue;
    const Embedding& first = recordings.front()->embedding;
    const Embedding& last = recordings.back()->embedding;
    const double cosine =
        std::clamp<double>(numeric::dot(direction_of(first), direction_of(last)), 0.01, 0.99);
    halves_s.push_back(passing_share * std::sqrt(first.speech_s * last.speech_s) *
                       (1 / cosine - 1));
  }
  if (halves_s.size() >= few_voices) scale.half_speech_s = quantile(halves_s, 0.5);
  return scale;
}

void Domain::fit_centres(const Members& members) {
  centre_ = mean_of(members, &DomainExample::embedding);
  usual_texture_ = mean_of(members, &DomainExample::texture);
  texture_weights_.clear();
  for (std::size_t i = 0; i < usual_texture_.size(); ++i) {
    double variance = 0;
    for (const DomainExample* member : members) {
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

double Domain::novelty_of_most(const Members& members) const {
  std::vector<double> novelties;
  for (const DomainExample* member : members) novelties.push_back(novelty_of(member->texture));
  return quantile(novelties, 0.95);
}

std::vector<float> Domain::from_usual(const Embedding& texture) const {
  std::vector<float> difference = texture.values;
  numeric::add_scaled(difference, -1, usual_texture_);
  for (std::size_t i = 0; i < difference.size(); ++i) difference[i] *= texture_weights_[i];
  return difference;
}

std::vector<float> Domain::unit_texture(const Embedding& texture) const {
  std::vector<float> difference = from_usual(texture);
  for (float& value : difference) value /= std::sqrt(static_cast<float>(difference.size()));
  return difference;
}

double Domain::distance_of(const Embedding& texture) const {
  const std::vector<float> difference = from_usual(texture);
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

CentredEmbedding Domain::place(const Embedding& embedding, const Embedding& texture,
                               double same_voice, std::size_t nearest) const {
  CentredEmbedding voice{.direction = direction_of(embedding),
                         .nearest = nearest,
                         .speech_s = embedding.speech_s,
                         .novelty = novelty_of(texture)};
  voice.cohort_scores = cohort_.multiply(voice.direction);
  voice.cohort = CohortStatistics(voice.cohort_scores, nearest);
  // Twice the grouping's bar, since one cohort member decides and not an average.
  voice.is_member = std::ranges::max(voice.cohort_scores) >
                    2 * same_voice * reliability(std::max(voice.speech_s, 15.0));
  if (people_) {
    voice.surroundings =
        people_->around(voice.direction, unit_texture(texture), voice.speech_s, are_voices_met_);
  }
  return voice;
}

}  // namespace earmark::vectors
