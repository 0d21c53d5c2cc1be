#include "nodes/vectors/person_groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "graph/parallel.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/embedding.hpp"

namespace earmark::vectors {
namespace {

using numeric::Matrix;

/// A symmetric matrix from its elements under the diagonal.
Matrix symmetric(std::size_t size, const auto& element) {
  Matrix made(size, size);
  graph::for_each_block(size, 32, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      for (std::size_t j = 0; j < i; ++j)
        made(i, j) = made(j, i) = static_cast<float>(element(i, j));
    }
  });
  return made;
}

/// Joins groups while their mean `excess` is above 0, by following chains of nearest neighbours.
PersonGroups average_linkage(Matrix excess, const auto& may_join) {
  PersonGroups groups(excess.rows());
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = {i};
  std::vector<char> is_open(groups.size(), 1);
  std::vector<std::size_t> chain;
  for (std::size_t start = 0; start < groups.size();) {
    if (chain.empty() && is_open[start] == 0) {
      ++start;
      continue;
    }
    if (chain.empty()) chain.push_back(start);
    const std::size_t last = chain.back();
    const std::size_t before = chain.size() > 1 ? chain[chain.size() - 2] : last;
    std::size_t nearest = before;
    float best = before == last ? 0 : excess(last, before);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (is_open[i] != 0 && i != last && excess(last, i) > best &&
          may_join(groups[last], groups[i]))
        best = excess(last, nearest = i);
    }
    if (nearest == last) {
      is_open[last] = 0;
      chain.pop_back();
    } else if (nearest != before) {
      chain.push_back(nearest);
    } else {
      const auto [kept, joined] = std::minmax(last, before);
      const float share = static_cast<float>(groups[joined].size()) /
                          static_cast<float>(groups[joined].size() + groups[kept].size());
      for (std::size_t i = 0; i < groups.size(); ++i) {
        excess(i, kept) = excess(kept, i) = std::lerp(excess(kept, i), excess(joined, i), share);
      }
      groups[kept].insert(groups[kept].end(), groups[joined].begin(), groups[joined].end());
      groups[joined].clear();
      is_open[joined] = 0;
      chain.resize(chain.size() - 2);
    }
  }
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  for (auto& group : groups) std::ranges::sort(group);
  return groups;
}

double mean_at(std::span<const float> values, std::span<const std::size_t> positions) {
  double sum = 0;
  for (const std::size_t i : positions) sum += values[i];
  return sum / static_cast<double>(positions.size());
}

class Grouping {
 public:
  Grouping(std::span<const Person> recordings, const CosineScale& scale, double same_voice,
           const GroupingOptions& options)
      : recordings_(recordings), scale_(scale), same_voice_(same_voice), options_(options) {
    Matrix rows(recordings.size(), recordings.front().direction.size());
    for (std::size_t i = 0; i < size(); ++i) {
      std::ranges::copy(recordings[i].direction, rows.row(i).begin());
    }
    cosines_ = numeric::multiply_transposed(rows, rows);
  }

  PersonGroups run() {
    // Averaging over a group takes out the noise of short clips, so they can have their due here.
    std::vector<double> shrinkages;
    for (const Person& one : recordings_) shrinkages.push_back(scale_.shrinkage(one.speech_s, 0.1));
    const Matrix likeness = symmetric(size(), [&](std::size_t i, std::size_t j) {
      return cosines_(i, j) / (shrinkages[i] * shrinkages[j]);
    });
    PersonGroups groups = by_likeness(likeness);
    whole_group_.resize(size());
    for (const auto& group : std::exchange(groups, {})) {
      const bool is_whole = is_large_and_apart(group, likeness);
      if (is_whole || group.size() <= options_.most_recordings) groups.push_back(group);
      for (const std::size_t i : group) {
        if (is_whole) whole_group_[i] = group.front();
        if (!is_whole && group.size() > options_.most_recordings) groups.push_back({i});
      }
    }
    for (int round = 0; round < options_.rounds; ++round) {
      if (groups.size() <= neighbour_options.least_people) break;
      groups = by_neighbours(groups, round == 0);
    }
    return groups;
  }

 private:
  std::size_t size() const { return recordings_.size(); }

  PersonGroups by_likeness(const Matrix& likeness) const {
    std::vector<double> bars;
    std::vector<double> squares;
    for (std::size_t i = 0; i < size(); ++i) {
      const double least = quantile({likeness.row(i).begin(), likeness.row(i).end()}, 0.1);
      bars.push_back(
          std::max(options_.least_times * same_voice_, least + options_.gap_times * same_voice_));
      squares.push_back(numeric::dot(recordings_[i].texture, recordings_[i].texture));
    }
    const auto excess = [&](std::size_t i, std::size_t j) {
      const double shared = numeric::dot(recordings_[i].texture, recordings_[j].texture);
      double bar = std::midpoint(bars[i], bars[j]);
      if (shared < options_.extreme_texture) bar = std::min(bar, options_.most_times * same_voice_);
      if (shared < options_.familiar_texture &&
          std::midpoint(squares[i], squares[j]) < options_.familiar_length) {
        bar = same_voice_;
      }
      return likeness(i, j) - bar;
    };
    return average_linkage(symmetric(size(), excess),
                           [](const auto&, const auto&) { return true; });
  }

  /// A person stands apart. The worst recordings of a distorted crowd shade into the rest of it.
  bool is_large_and_apart(const std::vector<std::size_t>& group, const Matrix& likeness) const {
    const auto count = static_cast<double>(group.size());
    if (group.size() < options_.large_count ||
        count < options_.large_share * static_cast<double>(size())) {
      return false;
    }
    double within = 0;
    std::vector<float> outside;
    for (std::size_t i = 0; i < size(); ++i) {
      const double mean = mean_at(likeness.row(i), group);
      if (std::ranges::binary_search(group, i)) {
        within += mean / (count - 1);
      } else {
        outside.push_back(static_cast<float>(mean));
      }
    }
    if (outside.empty() || within > options_.surely_times * same_voice_) return true;
    const double nearest =
        mean_at(outside, nearest_of(outside, 0, std::min(outside.size(), options_.large_count)));
    return within - nearest > options_.apart_times * same_voice_;
  }

  PersonGroups by_neighbours(const PersonGroups& groups, bool is_first) const {
    const auto share_of_others = [&](double share) {
      return static_cast<std::size_t>(share * static_cast<double>(groups.size() - 1));
    };
    const std::size_t skipped = is_first ? share_of_others(options_.first_skipped) : 0;
    const std::size_t count =
        std::min(std::max(options_.nearest, is_first ? share_of_others(options_.first_nearest) : 0),
                 share_of_others(neighbour_options.largest_share) + 1);
    std::vector<float> shrinkages;
    for (const Person& one : recordings_) {
      shrinkages.push_back(static_cast<float>(scale_.shrinkage(one.speech_s)));
    }
    std::vector<Neighbourhood> around(size());
    graph::for_each_block(size(), 32, [&](std::size_t begin, std::size_t end) {
      std::vector<float> row(size());
      for (std::size_t i = begin; i < end; ++i) {
        std::ranges::transform(cosines_.row(i), shrinkages, row.begin(), std::divides<>());
        std::vector<float> scores;
        for (const auto& group : groups) {
          if (std::ranges::binary_search(group, i)) continue;
          scores.push_back(static_cast<float>(mean_at(row, group)));
        }
        around[i] = {scores, nearest_of(scores, skipped, count), shrinkages[i]};
      }
    });
    constexpr double certain = 100;
    const auto excess = [&](std::size_t i, std::size_t j) {
      if (whole_group_[i] && whole_group_[i] == whole_group_[j]) return certain;
      return neighbour_score(cosines_(i, j), around[i], around[j], scale_) - options_.joining_score;
    };
    return average_linkage(symmetric(size(), excess), [&](const auto& first, const auto& second) {
      return first.size() + second.size() <= options_.most_recordings || whole_group_[first[0]] ||
             whole_group_[second[0]];
    });
  }

  std::span<const Person> recordings_;
  CosineScale scale_;
  double same_voice_;
  GroupingOptions options_;
  Matrix cosines_;
  std::vector<std::optional<std::size_t>> whole_group_;  ///< For those in a group that stays whole.
};

}  // namespace

PersonGroups group_by_person(std::span<const Person> recordings, const CosineScale& scale,
                             double same_voice, const GroupingOptions& options) {
  return Grouping(recordings, scale, same_voice, options).run();
}

}  // namespace earmark::vectors
