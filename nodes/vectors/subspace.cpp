#include "nodes/vectors/subspace.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

#include "graph/parallel.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/random.hpp"

namespace earmark::vectors {
namespace {

using numeric::Matrix;

/// weights (m x n) times rows (n x d).
Matrix combine_rows(const Matrix& weights, const Matrix& rows) {
  Matrix sums(weights.rows(), rows.columns());
  graph::for_each_block(sums.rows(), 8, [&](std::size_t begin, std::size_t end) {
    for (std::size_t r = 0; r < rows.rows(); ++r) {
      for (std::size_t s = begin; s < end; ++s) {
        numeric::add_scaled(sums.row(s), weights(s, r), rows.row(r));
      }
    }
  });
  return sums;
}

/// The right singular vectors of a wide matrix, at most `most`.
Matrix singular_rows(const Matrix& wide, std::size_t most) {
  const Matrix gram = numeric::multiply_transposed(wide, wide);
  const auto size = static_cast<Eigen::Index>(gram.rows());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXf>(gram.values().data(), size, size).cast<double>());
  std::vector<float> squares;
  for (Eigen::Index i = size - 1; i >= 0 && squares.size() < most; --i) {
    // What is smaller than this is rounding error.
    if (solver.eigenvalues()[i] <= 1e-5 * solver.eigenvalues()[size - 1] + 1e-12) break;
    squares.push_back(static_cast<float>(solver.eigenvalues()[i]));
  }
  Matrix weights(squares.size(), wide.rows());
  for (std::size_t r = 0; r < weights.rows(); ++r) {
    for (Eigen::Index c = 0; c < size; ++c) {
      weights(r, c) =
          static_cast<float>(solver.eigenvectors()(c, size - 1 - r) / std::sqrt(squares[r]));
    }
  }
  return combine_rows(weights, wide);
}

}  // namespace

void Subspace::remove_from(std::span<float> vector) const {
  if (directions.rows() > 0) directions.subtract_from(vector, directions.multiply(vector));
}

Subspace principal_subspace(const Matrix& rows, std::size_t rank) {
  constexpr int iterations = 4;
  const std::size_t width = rank + 20;
  numeric::Random random(1);
  Matrix weights(width, rows.rows());
  for (float& weight : weights.values()) weight = static_cast<float>(random.uniform(-1, 1));
  for (int iteration = 1;; ++iteration) {
    const Matrix basis =
        singular_rows(combine_rows(weights, rows), iteration == iterations ? rank : width);
    if (iteration == iterations || basis.rows() == 0) return {PackedRows(basis)};
    weights = singular_rows(numeric::multiply_transposed(basis, rows), width);
  }
}

}  // namespace earmark::vectors
