#include "nodes/neural/band.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "nodes/features/cepstra.hpp"
#include "nodes/vectors/embedding.hpp"

namespace earmark::neural {
namespace {

constexpr double telephone_band_hz = 4000;
/// Resamplers leave an image of the speech up to about here.
constexpr double clear_of_images_hz = 4700;
constexpr double least_swing_db = 6;
constexpr double weakest_upper_band_db = -45;

/// Each frame's loudest filter from `begin` up to `end`, in decibels.
std::vector<double> levels_db(const numeric::Matrix& frames, std::size_t begin, std::size_t end) {
  std::vector<double> levels(frames.rows());
  for (std::size_t t = 0; t < levels.size(); ++t) {
    levels[t] = std::ranges::max(frames.row(t).first(end).subspan(begin)) * 10 / std::numbers::ln10;
  }
  return levels;
}

}  // namespace

bool is_wide_band(const numeric::Matrix& frames, int rate_hz) {
  const std::size_t filters = frames.columns();
  const std::size_t first_upper = features::filters_under(clear_of_images_hz, rate_hz, filters);
  if (first_upper == filters) return false;
  const std::vector<double> upper = levels_db(frames, first_upper, filters);
  const double loud_db = vectors::quantile(upper, 0.9);
  return loud_db > vectors::quantile(upper, 0.1) + least_swing_db &&
         loud_db >
             vectors::quantile(levels_db(frames, 0, first_upper), 0.9) + weakest_upper_band_db;
}

void empty_upper_band(numeric::Matrix& frames, int rate_hz) {
  const std::size_t kept = features::filters_under(telephone_band_hz, rate_hz, frames.columns());
  for (std::size_t t = 0; t < frames.rows(); ++t) std::ranges::fill(frames.row(t).subspan(kept), 0);
}

}  // namespace earmark::neural
