#include "nodes/diarization/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "nodes/numeric/algebra.hpp"

namespace earmark::diarization {
namespace {

/// A cluster's number for each piece.
using Grouping = std::vector<std::size_t>;

/// Numbers the clusters in order of appearance, and gives their sums.
std::vector<Cluster> gather(std::span<const Piece> pieces, Grouping& grouping) {
  const std::size_t unseen = pieces.size();
  std::vector<std::size_t> numbers(pieces.size(), unseen);
  std::vector<Cluster> clusters;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    std::size_t& number = numbers[grouping[i]];
    if (number == unseen) {
      number = clusters.size();
      clusters.emplace_back();
    }
    grouping[i] = number;
    clusters[number].add(pieces[i].speech.sum, pieces[i].speech.seconds);
  }
  return clusters;
}

/// Cuts at clear pauses, and each phrase between them into equal parts.
Grouping cut_into_segments(std::span<const Piece> pieces, const ClusterOptions& options) {
  Grouping grouping(pieces.size());
  for (std::size_t first = 0, end = 0, count = 0; first < pieces.size(); first = end) {
    double seconds = 0;
    do {
      seconds += pieces[end++].speech.seconds;
    } while (end < pieces.size() && pieces[end].pause_before_s < options.clear_pause_s / 2);
    const auto parts =
        std::clamp<std::size_t>(std::lround(seconds / options.segment_s), 1, end - first);
    for (std::size_t i = first; i < end; ++i)
      grouping[i] = count + (i - first) * parts / (end - first);
    count += parts;
  }
  return grouping;
}

void merge_alike(std::span<const Piece> pieces, const Likeness& likeness, CountRange count,
                 Grouping& grouping) {
  std::vector<Cluster> clusters = gather(pieces, grouping);
  const std::vector<std::size_t> positions = agglomerate(clusters, likeness, count);
  for (std::size_t& number : grouping) number = positions[number];
}

/// The directions of the clusters that are large enough to be a talker, and of at least the `least`
/// largest.
numeric::Matrix talker_directions(std::vector<Cluster> clusters, std::size_t least,
                                  double least_s) {
  std::ranges::stable_sort(clusters, std::greater(), &Cluster::seconds);
  while (clusters.size() > least && clusters.back().seconds < least_s) clusters.pop_back();
  numeric::Matrix directions(clusters.size(), clusters[0].sum.size());
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    const std::vector<float>& sum = clusters[i].sum;
    numeric::add_scaled(directions.row(i), 1 / std::sqrt(numeric::dot(sum, sum) + 1e-20F), sum);
  }
  return directions;
}

/// Gives each piece to the talker on the best path. `unit` is the length of a second's embedding.
Grouping realigned(std::span<const Piece> pieces, const numeric::Matrix& directions, double unit,
                   const ClusterOptions& options) {
  const std::size_t count = directions.rows();
  std::vector<double> gains(count);
  std::vector<std::size_t> came_from(pieces.size() * count);
  std::size_t best = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const double cost = std::lerp(options.switch_cost, options.switch_cost_after_pause,
                                  std::min(pieces[i].pause_before_s / options.clear_pause_s, 1.0));
    const double switched = gains[best] - cost * unit;
    const std::vector<float> fits = numeric::multiply(directions, pieces[i].speech.sum);
    for (std::size_t talker = 0; talker < count; ++talker) {
      came_from[i * count + talker] = gains[talker] >= switched ? talker : best;
      gains[talker] = std::max(gains[talker], switched) + fits[talker];
    }
    best = std::ranges::max_element(gains) - gains.begin();
  }
  Grouping grouping(pieces.size());
  for (std::size_t i = pieces.size(); i-- > 0;) {
    grouping[i] = best;
    best = came_from[i * count + best];
  }
  return grouping;
}

double length_per_second(std::span<const Cluster> clusters) {
  double length = 0, seconds = 0;
  for (const Cluster& cluster : clusters) {
    length += std::sqrt(numeric::dot(cluster.sum, cluster.sum));
    seconds += cluster.seconds;
  }
  return length / seconds;
}

/// One less the cosine of each second of speech and the next.
std::vector<double> steps_between_seconds(std::span<const Piece> pieces) {
  std::vector<double> steps;
  Cluster before, now;
  for (const Piece& piece : pieces) {
    now.add(piece.speech.sum, piece.speech.seconds);
    if (now.seconds < 1) continue;
    if (!before.sum.empty()) {
      const double lengths =
          std::sqrt(numeric::dot(before.sum, before.sum) * numeric::dot(now.sum, now.sum));
      steps.push_back(1 - numeric::dot(before.sum, now.sum) / (lengths + 1e-20));
    }
    before = std::exchange(now, {});
  }
  return steps;
}

}  // namespace

ClusterOptions suited_to(std::span<const Piece> pieces, ClusterOptions options) {
  // The median passes over changes of talker, and these steady it where there is little speech.
  constexpr std::size_t assumed_steps = 3;
  std::vector<double> steps = steps_between_seconds(pieces);
  steps.insert(steps.end(), assumed_steps, options.usual_scatter);
  const auto median = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, median);
  const double tolerance =
      std::clamp(*median / options.usual_scatter, options.least_tolerance, options.most_tolerance);
  for (Likeness* likeness : {&options.likeness, &options.first_likeness}) {
    likeness->same_talker = 1 - tolerance * (1 - likeness->same_talker);
    likeness->half_reliable_s *= tolerance;
  }
  return options;
}

std::vector<std::size_t> cluster_pieces(std::span<const Piece> pieces,
                                        const ClusterOptions& options) {
  if (pieces.empty()) return {};
  const auto wanted = static_cast<std::size_t>(options.speakers);
  const CountRange count = wanted > 0 ? CountRange{wanted, wanted} : CountRange{};
  Grouping grouping = cut_into_segments(pieces, options);
  merge_alike(pieces, options.first_likeness, {3 * wanted}, grouping);
  for (int pass = 0; pass <= options.passes; ++pass) {
    if (pass > 0) merge_alike(pieces, options.likeness, count, grouping);
    const std::vector<Cluster> clusters = gather(pieces, grouping);
    Grouping moved =
        realigned(pieces, talker_directions(clusters, count.least, options.least_talker_s),
                  length_per_second(clusters), options);
    if (gather(pieces, moved).size() >= wanted) grouping = std::move(moved);
  }
  return grouping;
}

}  // namespace earmark::diarization
