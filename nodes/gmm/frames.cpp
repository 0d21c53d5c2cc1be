#include "nodes/gmm/frames.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "graph/parallel.hpp"

namespace earmark::gmm {
namespace {

void expect_usable(std::span<const float> values) {
  int unusable = 0;
  for (const float value : values) unusable |= !(std::abs(value) <= largest_feature);
  if (unusable == 0) return;
  throw std::runtime_error(
      fmt::format("the features hold values that are not finite or are beyond {}; check the audio "
                  "and the nodes that make them",
                  largest_feature));
}

}  // namespace

Frames::Frames(const Matrix& features)
    : dimensions_(features.columns()), padded_(features.rows(), padded_width(dimensions_)) {
  graph::for_each_block(size(), 8192, [&](std::size_t begin, std::size_t end) {
    expect_usable({features.row(begin).data(), (end - begin) * dimensions_});
    for (std::size_t t = begin; t < end; ++t) {
      *std::copy_n(features.row(t).data(), dimensions_, padded_.row(t).data()) = 1;
    }
  });
}

void Frames::expect_dimensions(std::size_t model_dimensions) const {
  if (dimensions_ == model_dimensions) return;
  throw std::runtime_error(
      fmt::format("the features have {} dimensions and the model was trained on {}; train again "
                  "with this front end",
                  dimensions_, model_dimensions));
}

void Frames::loaded() const {
  if (dimensions_ >= width() || width() != padded_width(dimensions_)) {
    throw std::runtime_error("stored frames do not have the width they state");
  }
  expect_usable(padded_.values());
}

}  // namespace earmark::gmm
