#pragma once

#include <cstddef>
#include <vector>

#include "nodes/numeric/matrix.hpp"

namespace earmark::numeric {

/// A time-delay neural network (Waibel et al., 1989): convolutions over time with a rectifier
/// between each and the next. pipelines/networks trains those that are built in.
struct Tdnn {
  struct Layer {
    std::size_t taps = 1;
    std::size_t stride = 1;
    std::size_t dilation = 1;
    Matrix weights;  ///< (taps x inputs) x outputs
    std::vector<float> bias;

    /// The input frames that `count` output frames depend on.
    std::size_t frames_for(std::size_t count) const {
      return (count - 1) * stride + (taps - 1) * dilation + 1;
    }
    /// Fills all of `output`.
    void apply(const Matrix& input, bool rectify, Matrix& output) const;
    void fields(auto& visit) { visit(taps, stride, dilation, weights, bias); }
  };
  std::vector<Layer> layers;

  /// Input frames for each output frame.
  std::size_t stride() const;
  /// Output i is centred on the i-th stride() of frames. The first and last frames are repeated.
  Matrix operator()(const Matrix& frames) const;

  void fields(auto& visit) { visit(layers); }
};

}  // namespace earmark::numeric
