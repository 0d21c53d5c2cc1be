#include "nodes/vectors/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/person_groups.hpp"

namespace earmark::vectors {

double CosineScale::shrinkage(double speech_s, double least) const {
  const double held_s = std::max(speech_s, least * half_speech_s);
  return std::sqrt(held_s / (held_s + half_speech_s));
}

std::vector<std::size_t> nearest_of(std::span<const float> scores, std::size_t skipped,
                                    std::size_t count) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(skipped + count);
  std::partial_sort(order.begin(), end, order.end(), [&](std::size_t a, std::size_t b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  });
  return {order.begin() + static_cast<std::ptrdiff_t>(skipped), end};
}

std::vector<std::size_t> neighbours_of(std::span<const float> scores) {
  if (scores.size() < neighbour_options.least_people) return {};
  const double share = neighbour_options.largest_share * static_cast<double>(scores.size() - 1);
  return nearest_of(
      scores, 1, std::min(neighbour_options.nearest, static_cast<std::size_t>(std::ceil(share))));
}

Neighbourhood::Neighbourhood(std::span<const float> scores, std::span<const std::size_t> nearest,
                             double own_shrinkage, double length)
    : shrinkage(own_shrinkage), count(nearest.size()) {
  const auto size = static_cast<double>(count);
  for (const std::size_t i : nearest) mean += scores[i] / length / size;
  for (const std::size_t i : nearest)
    variance += std::pow(scores[i] / length - mean, 2) / (size - 1);
}

double neighbour_score(double cosine, const Neighbourhood& first, const Neighbourhood& second,
                       const CosineScale& scale) {
  const NeighbourOptions& options = neighbour_options;
  const auto count = static_cast<double>(std::min(first.count, second.count));
  const double level = std::max(first.mean * second.shrinkage, second.mean * first.shrinkage);
  const double measured = std::midpoint(first.variance * second.shrinkage * second.shrinkage,
                                        second.variance * first.shrinkage * first.shrinkage);
  const double trust = (1 - options.usual_weight) * count / (count + options.half_trusted);
  const double variance = std::lerp(scale.usual_deviation * scale.usual_deviation, measured, trust);
  return (cosine - level) / std::sqrt(variance * (1 + options.margin / count));
}

bool Surroundings::speak_for(std::span<const float> other_texture) const {
  if (neighbours.count == 0) return false;
  const double shared = numeric::dot(texture, other_texture);
  const double with_neighbours = numeric::dot(texture, neighbours_texture);
  const double beyond = shared - with_neighbours - numeric::dot(other_texture, neighbours_texture) +
                        numeric::dot(neighbours_texture, neighbours_texture);
  const NeighbourOptions& options = neighbour_options;
  return shared <= options.texture_slack + options.texture_ratio * std::max(with_neighbours, 0.0) &&
         beyond < options.most_texture;
}

PeopleMet PeopleMet::with(std::vector<Person> recordings, double same_voice) const {
  const std::size_t new_count = recordings.size();
  for (std::size_t i = 0; i < size(); ++i) {
    recordings.push_back({directions_.row(i), textures_[i], speech_s_[i]});
  }
  // A group's first recording stands for it, so a person who is met again counts as new.
  std::vector<std::size_t> kept;
  for (const auto& group : group_by_person(recordings, scale_, same_voice))
    kept.push_back(group[0]);
  const std::size_t most = neighbour_options.most_people;
  if (kept.size() > most) {
    const auto earlier = std::ranges::lower_bound(kept, new_count);
    const auto places = most - std::min<std::size_t>(kept.end() - earlier, most / 3);
    // Evenly from the new ones, as their condition may change part-way.
    const auto met = static_cast<std::size_t>(earlier - kept.begin());
    for (std::size_t i = 0; i < places && places < met; ++i) kept[i] = kept[i * met / places];
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(std::min(places, met)), earlier);
    kept.resize(most);
  }
  PeopleMet people(scale_);
  people.directions_ = {kept.size(), recordings.front().direction.size(),
                        [&](std::size_t r) { return recordings[kept[r]].direction; }};
  for (const std::size_t i : kept) {
    people.textures_.push_back(recordings[i].texture);
    people.speech_s_.push_back(recordings[i].speech_s);
  }
  return people;
}

Surroundings PeopleMet::around(std::span<const float> direction, std::vector<float> texture,
                               double speech_s, bool is_met) const {
  Surroundings around{.scale = scale_, .texture = std::move(texture)};
  if (size() > 0) around.scores = directions_.multiply(direction);
  for (std::size_t i = 0; i < size(); ++i) {
    around.scores[i] /= static_cast<float>(scale_.shrinkage(speech_s_[i]));
  }
  const std::vector<std::size_t> nearest = neighbours_of(around.scores);
  around.neighbours = {around.scores, nearest, scale_.shrinkage(speech_s)};
  if (!is_met && !nearest.empty() && size() < neighbour_options.people_for_outsiders) {
    const double best = std::ranges::max(around.scores) * around.neighbours.shrinkage;
    if (neighbour_score(best, around.neighbours, around.neighbours, scale_) <
        neighbour_options.met_score) {
      around.neighbours = {{}, {}, around.neighbours.shrinkage};
    }
  }
  around.neighbours_texture.resize(around.texture.size());
  for (const std::size_t i : nearest) {
    numeric::add_scaled(around.neighbours_texture, 1 / static_cast<float>(nearest.size()),
                        textures_[i]);
  }
  return around;
}

void PeopleMet::loaded() const {
  if (directions_.rows() != size() || textures_.size() != size()) {
    throw std::runtime_error("a cohort does not have a voice and a texture for each person");
  }
}

}  // namespace earmark::vectors
