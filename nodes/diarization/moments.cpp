#include "nodes/diarization/moments.hpp"

#include <algorithm>
#include <cmath>

namespace earmark::diarization {
namespace {

constexpr std::size_t side = Moments::side;
using Row = std::array<float, side>;

/// Added to each variance, so that few or equal frames still have a Gaussian.
constexpr float ridge = 0.02F;

Moments::Square with_ridge(const Moments& moments) {
  Moments::Square square = moments.sums();
  for (std::size_t i = 1; i < side; ++i) square[i * side + i] += ridge * moments.count();
  return square;
}

Row row_of(const Moments::Square& square, std::size_t i) {
  Row row;
  std::copy_n(&square[i * side], side, row.begin());
  return row;
}

/// Whole rows cost less than triangles here: a row is five vectors and no loop.
void add_to_row(Moments::Square& square, std::size_t i, float factor, const Row& row) {
#pragma GCC unroll 20
  for (std::size_t j = 0; j < side; ++j) square[i * side + j] += factor * row[j];
}

}  // namespace

void Moments::add(std::span<const float> frame) {
  Row z{1};
  std::copy_n(frame.begin(), dimensions, z.begin() + 1);
  for (std::size_t i = 0; i < side; ++i) add_to_row(sums_, i, z[i], z);
}

Moments& Moments::operator+=(const Moments& other) {
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] += other.sums_[i];
  return *this;
}

Moments& Moments::operator-=(const Moments& other) {
  for (std::size_t i = 0; i < sums_.size(); ++i) sums_[i] -= other.sums_[i];
  return *this;
}

// Eliminating the first row takes out the mean. The other pivots multiply to det(scatter).
double Moments::cost() const {
  Square square = with_ridge(*this);
  double determinant = 1;
  for (std::size_t k = 0; k < side; ++k) {
    const Row row = row_of(square, k);
    const float pivot = std::max(row[k], ridge * count());
    determinant *= pivot / count();
    const float scale = -1 / pivot;
    for (std::size_t i = k + 1; i < side; ++i) add_to_row(square, i, scale * row[i], row);
  }
  return 0.5 * count() * std::log(determinant);
}

// Gauss-Jordan in place; a positive definite matrix needs no pivoting.
Gaussian::Gaussian(const Moments& moments)
    : inverse_(with_ridge(moments)),
      count_(moments.count()),
      cost_per_frame_(moments.cost() / count_) {
  for (std::size_t k = 0; k < side; ++k) {
    Row row = row_of(inverse_, k);
    const float pivot = std::max(row[k], ridge * moments.count());
    row[k] = 1;
    for (float& value : row) value /= pivot;
    for (std::size_t i = 0; i < side; ++i) {
      const float factor = -inverse_[i * side + k];
      inverse_[i * side + k] = 0;
      add_to_row(inverse_, i, factor, row);
    }
    std::copy(row.begin(), row.end(), &inverse_[k * side]);
  }
}

// With M the sums of n frames, n z' inverse(M) z is 1 plus z's squared Mahalanobis distance.
double Gaussian::cost_of(const Moments& frames) const {
  Row products{};
  for (std::size_t i = 0; i < inverse_.size(); i += side) {
    for (std::size_t j = 0; j < side; ++j) products[j] += inverse_[i + j] * frames.sums()[i + j];
  }
  double trace = 0;
  for (const float product : products) trace += product;
  return 0.5 * count_ * trace + frames.count() * cost_per_frame_;
}

}  // namespace earmark::diarization
