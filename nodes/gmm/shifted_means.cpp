#include "nodes/gmm/shifted_means.hpp"

#include <cmath>

#include "graph/parallel.hpp"
#include "nodes/gmm/kernels.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::gmm {
namespace {

void expect_made_for(const Matrix& rows, std::size_t gaussians, std::size_t columns) {
  if (rows.rows() == gaussians && rows.columns() == columns) return;
  throw std::runtime_error("the model was made from another UBM; enrol it again with this system");
}

}  // namespace

ShiftedMeans::ShiftedMeans(const Mixture& background, const Matrix& shifts)
    : slopes_(background.size(), padded_width(background.dimensions())) {
  const std::size_t dimensions = background.dimensions();
  expect_made_for(shifts, background.size(), dimensions);
  std::vector<float> midpoint(dimensions);
  for (std::size_t g = 0; g < background.size(); ++g) {
    const std::span<float> slopes = slopes_.row(g).first(dimensions);
    const float* shift = shifts.row(g).data();
    const float* mean = background.means().row(g).data();
    const float* variance = background.variances().row(g).data();
    for (std::size_t d = 0; d < dimensions; ++d) slopes[d] = shift[d] / variance[d];
    for (std::size_t d = 0; d < dimensions; ++d) midpoint[d] = mean[d] + shift[d] / 2;
    slopes_(g, dimensions) = -numeric::dot(slopes, midpoint);
    if (!std::isfinite(slopes_(g, dimensions))) throw std::runtime_error("a mean is not finite");
  }
}

Matrix ShiftedMeans::shifts(const Mixture& background) const {
  expect_made_for(slopes_, background.size(), padded_width(background.dimensions()));
  Matrix made = background.variances();
  for (std::size_t g = 0; g < made.rows(); ++g) {
    const std::span<float> shift = made.row(g);
    const float* slopes = slopes_.row(g).data();
    for (std::size_t d = 0; d < shift.size(); ++d) shift[d] *= slopes[d];
  }
  return made;
}

Mixture ShiftedMeans::mixture(const Mixture& background) const {
  Matrix means = shifts(background);
  numeric::add_scaled(means.values(), 1, background.means().values());
  return {background.weights(), std::move(means), background.variances()};
}

/// Returns each frame's log-likelihood ratio.
std::vector<float> ShiftedMeans::shift_posteriors(const Selection& selection, const Frames& frames,
                                                  Matrix& log_posteriors) const {
  expect_made_for(slopes_, selection.mixture_size, frames.width());
  selection.expect_shape(frames.size(), slopes_.rows());
  log_posteriors = selection.log_posteriors;
  graph::for_each_block(frames.size(), 8192, [&](std::size_t begin, std::size_t end) {
    kernels::add_linear_terms(slopes_, {frames, begin, end}, selection.gaussians.data(),
                              log_posteriors);
  });
  return numeric::normalise_log_columns(log_posteriors);
}

Selection ShiftedMeans::reweigh(const Selection& selection, const Frames& frames) const {
  Selection made{selection.mixture_size, selection.gaussians};
  made.log_likelihoods = shift_posteriors(selection, frames, made.log_posteriors);
  numeric::add_scaled(made.log_likelihoods, 1, selection.log_likelihoods);
  return made;
}

double ShiftedMeans::log_ratio(const Selection& selection, const Frames& frames) const {
  Matrix log_posteriors;
  return sum_of(shift_posteriors(selection, frames, log_posteriors));
}

Matrix map_shifts(const Statistics& statistics, double relevance) {
  Matrix shifts = statistics.first;
  for (std::size_t g = 0; g < shifts.rows(); ++g) {
    const float scale = statistics.counts[g] > 0 ? 1 / (statistics.counts[g] + relevance) : 0;
    for (float& shift : shifts.row(g)) shift *= scale;
  }
  return shifts;
}

}  // namespace earmark::gmm
