#include "nodes/vectors/within_speaker.hpp"

#include <Eigen/Eigenvalues>

#include "graph/error.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/embedding.hpp"

namespace earmark::vectors {

numeric::Matrix within_speaker_whitening(std::span<const numeric::Matrix> speakers,
                                         double shrinkage) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto size = static_cast<Eigen::Index>(speakers.front().columns());
  Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(size, size);
  for (const numeric::Matrix& speaker : speakers) {
    const auto count = static_cast<Eigen::Index>(speaker.rows());
    Eigen::MatrixXd rows =
        Eigen::Map<const RowMajor>(speaker.values().data(), count, size).cast<double>();
    rows.rowwise() -= rows.colwise().mean().eval();
    scatter += rows.transpose().lazyProduct(rows);
  }
  if (!(scatter.trace() > 0)) {
    graph::fail(
        "no speaker has two different recordings; label the speakers, or set training.copies");
  }
  scatter *= (1 - shrinkage) * static_cast<double>(size) / scatter.trace();
  scatter.diagonal().array() += shrinkage;

  numeric::Matrix whitening(size, size);
  Eigen::Map<RowMajor>(whitening.values().data(), size, size) =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(scatter).operatorInverseSqrt().cast<float>();
  return whitening;
}

numeric::Matrix merging_centres(numeric::Matrix transform,
                                std::span<const std::vector<float>> centres) {
  for (std::size_t i = 1; i < centres.size(); ++i) {
    std::vector<float> step = centres[i];
    numeric::add_scaled(step, -1, centres[0]);
    std::vector<float> direction = numeric::multiply(transform, step);
    scale_to_unit_length(direction);
    std::vector<float> along(transform.columns());
    for (std::size_t r = 0; r < transform.rows(); ++r) {
      numeric::add_scaled(along, direction[r], transform.row(r));
    }
    for (std::size_t r = 0; r < transform.rows(); ++r) {
      numeric::add_scaled(transform.row(r), -direction[r], along);
    }
  }
  return transform;
}

}  // namespace earmark::vectors
