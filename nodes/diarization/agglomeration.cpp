#include "nodes/diarization/agglomeration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nodes/numeric/algebra.hpp"

namespace earmark::diarization {
namespace {

/// The dot products of all pairs, which a merge only has to add up, and each one's nearest.
class Neighbours {
 public:
  Neighbours(const std::vector<Cluster>& clusters, const Likeness& likeness)
      : clusters_(clusters),
        likeness_(likeness),
        scales_(clusters.size()),
        nearest_(clusters.size()),
        alive_(clusters.size()) {
    std::size_t width = 0;
    for (const Cluster& cluster : clusters) width = std::max(width, cluster.sum.size());
    numeric::Matrix sums(clusters.size(), width);
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      std::ranges::copy(clusters[i].sum, sums.row(i).begin());
    }
    products_ = numeric::multiply_transposed(sums, sums);
    std::iota(alive_.begin(), alive_.end(), 0);
    for (const std::size_t i : alive_) set_scale(i);
    for (const std::size_t i : alive_) find_nearest(i);
  }

  struct Pair {
    float likeness = std::numeric_limits<float>::lowest();
    std::size_t first = 0;
    std::size_t second = 0;
  };

  const std::vector<std::size_t>& alive() const { return alive_; }

  Pair closest() const {
    return nearest_[std::ranges::max(alive_, {}, [&](auto i) { return nearest_[i].likeness; })];
  }

  /// Comes after the second cluster has been added to the first.
  void merge(std::size_t kept, std::size_t gone) {
    numeric::add_scaled(products_.row(kept), 1, products_.row(gone));
    products_(kept, kept) += products_(kept, gone);
    std::erase(alive_, gone);
    set_scale(kept);
    for (const std::size_t i : alive_) products_(i, kept) = products_(kept, i);
    // A merged cluster finds its own nearest, so no closer pair is missed by leaving the rest.
    for (const std::size_t i : alive_) {
      if (i == kept || nearest_[i].second == kept || nearest_[i].second == gone) find_nearest(i);
    }
  }

 private:
  void set_scale(std::size_t i) {
    const double seconds = std::min(clusters_[i].seconds, likeness_.ample_s);
    const double reliability = seconds / (seconds + likeness_.half_reliable_s);
    scales_[i] = products_(i, i) > 0 ? 1 / std::sqrt(products_(i, i) * reliability) : 0;
  }

  void find_nearest(std::size_t i) {
    Pair best;
    for (const std::size_t other : alive_) {
      const float likeness = products_(i, other) * scales_[i] * scales_[other];
      if (likeness > best.likeness && other != i) best = {likeness, i, other};
    }
    nearest_[i] = best;
  }

  const std::vector<Cluster>& clusters_;
  Likeness likeness_;
  numeric::Matrix products_;
  std::vector<float> scales_;
  std::vector<Pair> nearest_;
  std::vector<std::size_t> alive_;
};

}  // namespace

void Cluster::add(std::span<const float> other_sum, double other_seconds) {
  if (sum.empty()) sum.resize(other_sum.size());
  if (!other_sum.empty()) numeric::add_scaled(sum, 1, other_sum);
  seconds += other_seconds;
}

std::vector<std::size_t> agglomerate(std::vector<Cluster>& clusters, const Likeness& likeness,
                                     CountRange count) {
  std::vector<std::size_t> positions(clusters.size());
  std::iota(positions.begin(), positions.end(), 0);
  Neighbours neighbours(clusters, likeness);
  while (neighbours.alive().size() > std::max<std::size_t>(count.least, 1)) {
    const Neighbours::Pair pair = neighbours.closest();
    if (pair.likeness <= likeness.same_talker && neighbours.alive().size() <= count.most) break;
    const auto [kept, gone] = std::minmax(pair.first, pair.second);
    clusters[kept].add(clusters[gone].sum, clusters[gone].seconds);
    neighbours.merge(kept, gone);
    positions[gone] = kept;
  }
  std::vector<Cluster> left;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const bool is_left = positions[i] == i;
    positions[i] = is_left ? left.size() : positions[positions[i]];
    if (is_left) left.push_back(std::move(clusters[i]));
  }
  clusters = std::move(left);
  return positions;
}

}  // namespace earmark::diarization
