#include "nodes/numeric/tdnn.hpp"

#include <algorithm>

#include "graph/parallel.hpp"

namespace earmark::numeric {

std::size_t Tdnn::stride() const {
  std::size_t product = 1;
  for (const Layer& layer : layers) product *= layer.stride;
  return product;
}

Matrix Tdnn::operator()(const Matrix& frames) const {
  constexpr std::size_t outputs_per_block = 384;  // Their values stay in the cache.
  const std::size_t step = stride();
  Matrix outputs((frames.rows() + step - 1) / step, layers.back().bias.size());
  graph::for_each_block(outputs.rows(), outputs_per_block, [&](std::size_t begin, std::size_t end) {
    std::vector<std::size_t> counts(layers.size() + 1, end - begin);
    for (std::size_t i = layers.size(); i-- > 0;) counts[i] = layers[i].frames_for(counts[i + 1]);
    const std::size_t context = (counts[0] - (end - begin) * step) / 2;
    Matrix values(counts[0], frames.columns());
    for (std::size_t t = 0; t < values.rows(); ++t) {
      const std::size_t from = std::max(begin * step + t, context) - context;
      std::ranges::copy(frames.row(std::min(from, frames.rows() - 1)), values.row(t).begin());
    }
    for (std::size_t i = 0; i < layers.size(); ++i) {
      Matrix next(counts[i + 1], layers[i].bias.size());
      layers[i].apply(values, i + 1 < layers.size(), next);
      values = std::move(next);
    }
    std::ranges::copy(values.values(), &outputs(begin, 0));
  });
  return outputs;
}

}  // namespace earmark::numeric
