#include "nodes/channel/feature_mapping.hpp"

#include <algorithm>

#include "graph/parallel.hpp"

namespace earmark::channel {
namespace {

gmm::GaussianId best_gaussian(const gmm::Selection& selection, std::size_t frame) {
  std::size_t best = 0;
  float highest = selection.log_posteriors(0, frame);
  for (std::size_t rank = 1; rank < selection.top(); ++rank) {
    best = selection.log_posteriors(rank, frame) > highest ? rank : best;
    highest = std::max(highest, selection.log_posteriors(rank, frame));
  }
  return selection.gaussian(best, frame);
}

}  // namespace

FeatureMapping::Mapped FeatureMapping::map(const numeric::Matrix& features, std::size_t top,
                                           gmm::Search search) const {
  Mapped mapped{features};
  if (root.empty()) return mapped;
  const gmm::Frames frames(features);
  const gmm::Selection in_root = gmm::select_top(root.front(), frames, top, search);
  gmm::Selection in_line;
  double highest = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    gmm::Selection candidate = gmm::reweigh(in_root, lines[line], frames);
    const double likelihood = gmm::sum_of(candidate.log_likelihoods);
    if (line > 0 && likelihood <= highest) continue;
    highest = likelihood;
    in_line = std::move(candidate);
    mapped.line = line;
  }
  const gmm::Tables& from = lines[mapped.line].tables();
  const gmm::Tables& to = root.front().tables();
  graph::for_each_block(frames.size(), 16384, [&](std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t) {
      const std::size_t g = best_gaussian(in_line, t);
      const std::span<float> frame = mapped.frames.row(t);
      for (std::size_t d = 0; d < frame.size(); ++d) {
        const float standard = (frame[d] - from.means(g, d)) * from.inverse_deviations(g, d);
        frame[d] = to.means(g, d) + standard / to.inverse_deviations(g, d);
      }
    }
  });
  return mapped;
}

void FeatureMapping::loaded() const {
  const auto like_root = [&](const gmm::Mixture& line) {
    return line.size() == root.front().size() && line.dimensions() == root.front().dimensions();
  };
  if (root.size() != (lines.empty() ? 0 : 1) ||
      !std::all_of(lines.begin(), lines.end(), like_root)) {
    throw std::runtime_error("a stored feature mapping's mixtures do not agree in shape");
  }
}

gmm::Mixture adapt_to_line(const gmm::Mixture& root, const gmm::Statistics& statistics,
                           double relevance) {
  numeric::Matrix means = root.means();
  numeric::Matrix variances = root.variances();
  for (std::size_t g = 0; g < statistics.counts.size(); ++g) {
    const double total = statistics.counts[g] + relevance;
    for (std::size_t d = 0; d < root.dimensions(); ++d) {
      const double shift = statistics.first(g, d) / total;
      const double square = (statistics.second(g, d) + relevance * variances(g, d)) / total;
      means(g, d) += shift;
      variances(g, d) = std::max<float>(square - shift * shift,
                                        std::max(variances(g, d) / 10, gmm::least_variance));
    }
  }
  return {root.weights(), std::move(means), std::move(variances)};
}

}  // namespace earmark::channel
