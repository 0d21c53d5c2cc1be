#include "nodes/vectors/texture.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/failure.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::vectors {
namespace {

class ColumnMoments {
 public:
  explicit ColumnMoments(std::size_t columns) : sums_(columns), squares_(columns) {}

  void add(std::span<const float> row) {
    for (std::size_t c = 0; c < row.size(); ++c) {
      sums_[c] += row[c];
      squares_[c] += double{row[c]} * row[c];
    }
    ++count_;
  }
  double mean(std::size_t c) const { return sums_[c] / count_; }
  double deviation(std::size_t c) const {
    return std::sqrt(std::max(squares_[c] / count_ - mean(c) * mean(c), 0.0) + 1e-4);
  }
  void append_to(std::vector<float>& values) const {
    for (std::size_t c = 0; c < sums_.size(); ++c) {
      values.push_back(static_cast<float>(mean(c)));
      values.push_back(static_cast<float>(std::log(deviation(c))));
    }
  }

 private:
  std::vector<double> sums_;
  std::vector<double> squares_;
  double count_ = 0;
};

ColumnMoments moments_of(const numeric::Matrix& rows) {
  ColumnMoments moments(rows.columns());
  for (std::size_t r = 0; r < rows.rows(); ++r) moments.add(rows.row(r));
  return moments;
}

/// Frames in or near speech, less digital silence, whose cepstrum is flat.
std::vector<std::size_t> frames_round(const sad::Speech& speech, const numeric::Matrix& cepstra) {
  // As far as the pauses that a turn runs through.
  const auto reach = static_cast<std::size_t>(1 / speech.shift_s);
  const std::size_t count = std::min(speech.frames.size(), cepstra.rows());
  std::vector<std::size_t> near;
  std::size_t next = 0;
  for (std::size_t frame = 0; frame < count; ++frame) {
    if (speech.frames[frame] == 0) continue;
    next = std::max(next, frame - std::min(frame, reach));
    for (; next < std::min(count, frame + reach + 1); ++next) {
      const auto shape = cepstra.row(next).subspan(1);
      if (std::ranges::any_of(shape, [](float value) { return std::abs(value) > 0.01F; })) {
        near.push_back(next);
      }
    }
  }
  return near;
}

}  // namespace

Embedding raw_texture(const features::Features& spoken, const features::Features& cepstra,
                      const sad::Speech& speech) {
  const std::vector<std::size_t> near = frames_round(speech, cepstra.frames);
  if (spoken.frames.values().empty() || near.empty()) throw graph::NothingToUse("no speech");
  std::vector<double> levels(near.size());
  for (std::size_t i = 0; i < near.size(); ++i) levels[i] = cepstra.frames(near[i], 0);
  const double ceiling = quantile(levels, 0.1);
  ColumnMoments quiet(cepstra.frames.columns());
  for (std::size_t i = 0; i < near.size(); ++i) {
    if (levels[i] <= ceiling) quiet.add(cepstra.frames.row(near[i]));
  }

  Embedding texture{.speech_s = spoken.seconds()};
  moments_of(spoken.frames).append_to(texture.values);
  const std::size_t quiet_level = texture.values.size();
  quiet.append_to(texture.values);
  // c0 is relative to the loudest sample, which a click or a tone can set. Only the gap counts.
  texture.values[quiet_level] -= std::exchange(texture.values[0], 0.0F);
  return texture;
}

Whitener::Whitener(const numeric::Matrix& textures)
    : transform_(textures.columns(), textures.columns()) {
  const ColumnMoments moments = moments_of(textures);
  const auto size = static_cast<Eigen::Index>(textures.columns());
  const auto count = static_cast<double>(textures.rows());
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  for (Eigen::Index i = 0; i < size; ++i) {
    mean_.push_back(static_cast<float>(moments.mean(i)));
    for (Eigen::Index j = 0; j <= i; ++j) {
      for (std::size_t r = 0; r < textures.rows(); ++r) {
        covariance(i, j) += (textures(r, i) - mean_[i]) * (textures(r, j) - mean_[j]) / count;
      }
    }
    // The fewer the textures, the less their correlations are trusted.
    covariance(i, i) += (0.01 + 10 / count) * std::pow(moments.deviation(i), 2);
  }
  const Eigen::LLT<Eigen::MatrixXd> cholesky(covariance);
  for (Eigen::Index j = 0; j < size; ++j) {
    const Eigen::VectorXd column = cholesky.matrixL().solve(Eigen::VectorXd::Unit(size, j));
    for (Eigen::Index i = 0; i < size; ++i) transform_(i, j) = static_cast<float>(column[i]);
  }
}

Embedding Whitener::operator()(Embedding texture) const {
  numeric::add_scaled(texture.values, -1, mean_);
  texture.values = numeric::multiply(transform_, texture.values);
  return texture;
}

}  // namespace earmark::vectors
