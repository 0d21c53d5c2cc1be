#include "nodes/gmm/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "graph/parallel.hpp"
#include "nodes/gmm/kernels.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::gmm {
namespace {

constexpr std::size_t selection_block_frames = 1200;

}  // namespace

void Selection::expect_shape(std::size_t frame_count, std::size_t gaussian_count) const {
  if (frames() == frame_count && mixture_size == gaussian_count) return;
  throw std::runtime_error(
      fmt::format("an alignment of {} frames to {} Gaussians met {} frames and a model of {} "
                  "Gaussians; both must come from the same gmm.align node",
                  frames(), mixture_size, frame_count, gaussian_count));
}

void Selection::loaded() const {
  GaussianId highest = 0;
  for (const GaussianId id : gaussians) highest = std::max(highest, id);
  if (top() == 0 || gaussians.size() != log_posteriors.values().size() ||
      log_likelihoods.size() != frames() || highest >= mixture_size) {
    throw std::runtime_error("a stored alignment does not have the shape it states");
  }
}

Selection select_top(const Mixture& mixture, const Frames& frames, std::size_t top, Search search) {
  frames.expect_dimensions(mixture.dimensions());
  if (top == 0 || top > most_top) {
    throw std::runtime_error(fmt::format("top is {}; it must be from 1 to {}", top, most_top));
  }
  top = std::min(top, mixture.size());
  Selection made{mixture.size(), std::vector<GaussianId>(top * frames.size()),
                 Matrix(top, frames.size())};
  graph::for_each_block(frames.size(), selection_block_frames, [&](auto begin, auto end) {
    kernels::choose_best(mixture, {frames, begin, end}, search, made.gaussians.data(),
                         made.log_posteriors);
  });
  made.log_likelihoods = numeric::normalise_log_columns(made.log_posteriors);
  return made;
}

Selection reweigh(const Selection& selection, const Mixture& mixture, const Frames& frames) {
  frames.expect_dimensions(mixture.dimensions());
  selection.expect_shape(frames.size(), mixture.size());
  Selection made{mixture.size(), selection.gaussians, Matrix(selection.top(), frames.size())};
  graph::for_each_block(frames.size(), 8 * selection_block_frames, [&](auto begin, auto end) {
    kernels::evaluate_chosen(mixture, {frames, begin, end}, made.gaussians.data(),
                             made.log_posteriors);
  });
  made.log_likelihoods = numeric::normalise_log_columns(made.log_posteriors);
  return made;
}

std::vector<float> log_likelihoods(const Mixture& mixture, const Frames& frames) {
  frames.expect_dimensions(mixture.dimensions());
  std::vector<float> totals(frames.size());
  graph::for_each_block(frames.size(), 4 * selection_block_frames, [&](auto begin, auto end) {
    kernels::evaluate_all(mixture, {frames, begin, end}, nullptr, totals.data());
  });
  return totals;
}

double sum_of(std::span<const float> values) {
  std::array<double, 4> sums{};  // independent, so that the additions overlap
  std::size_t i = 0;
  for (; i + sums.size() <= values.size(); i += sums.size()) {
    for (std::size_t j = 0; j < sums.size(); ++j) sums[j] += values[i + j];
  }
  for (; i < values.size(); ++i) sums[0] += values[i];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

}  // namespace earmark::gmm
