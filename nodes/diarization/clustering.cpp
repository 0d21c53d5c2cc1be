#include "nodes/diarization/clustering.hpp"

#include <algorithm>
#include <limits>

namespace earmark::diarization {
namespace {

/// A group number for each piece.
using Grouping = std::vector<std::size_t>;

/// Numbers the groups in order of appearance, and gives their moments.
std::vector<Moments> gather(std::span<const Piece> pieces, Grouping& grouping) {
  const std::size_t unseen = pieces.size();
  std::vector<std::size_t> numbers(pieces.size(), unseen);
  std::vector<Moments> groups;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::size_t& number = numbers[grouping[i]];
    if (number == unseen) {
      number = groups.size();
      groups.emplace_back();
    }
    grouping[i] = number;
    groups[number] += pieces[i];
  }
  return groups;
}

double shared_cost(Moments a, const Moments& b) { return (a += b).cost(); }

/// For each piece, the log likelihood ratio of a change just before it.
std::vector<double> change_scores(std::span<const Piece> pieces, const ClusterOptions& options) {
  const double window = options.change_window_frames;
  std::vector<double> scores(pieces.size());
  Moments before, after = pieces[0];
  for (std::size_t first = 0, at = 1, last = 1; at < pieces.size(); ++at) {
    before += pieces[at - 1];
    after -= pieces[at - 1];
    while (before.count() - pieces[first].count() >= window) {
      before -= pieces[first++];
    }
    while (last < pieces.size() && after.count() < window) after += pieces[last++];
    if (std::min(before.count(), after.count()) < options.change_spacing_frames) continue;
    scores[at] = shared_cost(before, after) - before.cost() - after.cost();
  }
  return scores;
}

/// Cuts wherever the score is the highest nearby. That is too often, which merging mends.
Grouping cut_at_changes(std::span<const Piece> pieces, const ClusterOptions& options) {
  const std::vector<double> scores = change_scores(pieces, options);
  std::vector<double> starts(pieces.size());
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    starts[i] = starts[i - 1] + pieces[i - 1].count();
  }
  Grouping grouping(pieces.size());
  for (std::size_t at = 1, first = 0, last = 0; at < pieces.size(); ++at) {
    while (starts[at] - starts[first] >= options.change_spacing_frames) ++first;
    while (last < pieces.size() && starts[last] - starts[at] < options.change_spacing_frames)
      ++last;
    const double* best = std::max_element(scores.data() + first, scores.data() + last);
    grouping[at] = grouping[at - 1] + (best == &scores[at] && *best > 0 ? 1 : 0);
  }
  return grouping;
}

/// Merges the closest groups while their cost is under the limit for one voice.
void merge_alike(std::span<const Piece> pieces, const ClusterOptions& options, Grouping& grouping) {
  std::vector<Moments> groups = gather(pieces, grouping);
  const std::size_t count = groups.size();
  std::vector<double> costs(count);
  for (std::size_t g = 0; g < count; ++g) costs[g] = groups[g].cost();
  const double apart = std::numeric_limits<double>::infinity();
  std::vector<double> distances(count * count, apart), borders(count * count);
  const auto pair_of = [&](std::size_t a, std::size_t b) {
    return std::min(a, b) * count + std::max(a, b);
  };
  for (std::size_t i = 1; i < pieces.size(); ++i) ++borders[pair_of(grouping[i - 1], grouping[i])];
  const auto measure = [&](std::size_t a, std::size_t b) {
    const double m = groups[a].count(), n = groups[b].count();
    const double limit = options.chance_cost + options.drift_cost * m * n / (m + n) +
                         options.border_cost * borders[pair_of(a, b)];
    distances[pair_of(a, b)] = (shared_cost(groups[a], groups[b]) - costs[a] - costs[b]) / limit;
  };
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = a + 1; b < count; ++b) measure(a, b);
  }
  while (true) {
    const std::size_t pair =
        std::min_element(distances.begin(), distances.end()) - distances.begin();
    if (distances[pair] >= 1) return;
    const std::size_t kept = pair / count, gone = pair % count;
    groups[kept] += groups[gone];
    costs[kept] = groups[kept].cost();
    std::replace(grouping.begin(), grouping.end(), gone, kept);
    distances[pair] = apart;
    for (std::size_t other = 0; other < count; ++other) {
      distances[pair_of(gone, other)] = apart;
      borders[pair_of(kept, other)] += borders[pair_of(gone, other)];
      if (distances[pair_of(kept, other)] != apart) measure(kept, other);
    }
  }
}

/// Gives each piece to the voice on the cheapest path. Groups too small to be a voice dissolve.
void realign(std::span<const Piece> pieces, const ClusterOptions& options, Grouping& grouping) {
  std::vector<Gaussian> voices;
  for (const Moments& group : gather(pieces, grouping)) {
    if (group.count() >= options.least_voice_frames) voices.emplace_back(group);
  }
  const std::size_t count = voices.size();
  if (count < 2) {
    std::fill(grouping.begin(), grouping.end(), 0);
    return;
  }
  std::vector<double> costs(count);
  std::vector<std::size_t> came_from(pieces.size() * count);
  std::size_t best = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const double switched = costs[best] + options.switch_cost;
    for (std::size_t v = 0; v < count; ++v) {
      came_from[i * count + v] = costs[v] <= switched ? v : best;
      costs[v] = std::min(costs[v], switched) + voices[v].cost_of(pieces[i]);
    }
    best = std::min_element(costs.begin(), costs.end()) - costs.begin();
  }
  for (std::size_t i = pieces.size(); i-- > 0;) {
    grouping[i] = best;
    best = came_from[i * count + best];
  }
}

}  // namespace

std::vector<std::size_t> cluster_pieces(std::span<const Piece> pieces,
                                        const ClusterOptions& options) {
  if (pieces.empty()) return {};
  Grouping grouping = cut_at_changes(pieces, options);
  for (int pass = 0; pass < 3; ++pass) {
    merge_alike(pieces, options, grouping);
    realign(pieces, options, grouping);
  }
  gather(pieces, grouping);
  return grouping;
}

}  // namespace earmark::diarization
