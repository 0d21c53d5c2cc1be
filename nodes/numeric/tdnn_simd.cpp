#include <algorithm>
#include <limits>

#include "nodes/numeric/simd_targets.hpp"
#include "nodes/numeric/tdnn.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nodes/numeric/tdnn_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "nodes/numeric/lanes_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace earmark::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Fills the output's columns from `column` on, `width` vectors at a time while that many are left,
/// and returns where it stopped. Six frames at once keep the sums in registers.
template <std::size_t width, class D>
HWY_INLINE std::size_t convolve_columns(D d, const Tdnn::Layer& layer, const Matrix& input,
                                        float least, std::size_t column, Matrix& output) {
  constexpr std::size_t height = 6, lanes = hn::MaxLanes(D());
  const std::size_t inputs = input.columns(), outputs = output.columns();
  for (; column + width * lanes <= outputs; column += width * lanes) {
    for (std::size_t first = 0; first < output.rows(); first += height) {
      const auto frame = [&](std::size_t i) { return std::min(first + i, output.rows() - 1); };
      hn::Vec<D> sums[height * width];
#pragma GCC unroll 12
      for (std::size_t i = 0; i < height * width; ++i) {
        sums[i] = hn::LoadU(d, &layer.bias[column + i % width * lanes]);
      }
      const float* weights = layer.weights.values().data() + column;
      for (std::size_t tap = 0; tap < layer.taps; ++tap) {
        const float* rows[height];
#pragma GCC unroll 6
        for (std::size_t i = 0; i < height; ++i) {
          rows[i] = input.row(frame(i) * layer.stride + tap * layer.dilation).data();
        }
        for (std::size_t k = 0; k < inputs; ++k, weights += outputs) {
#pragma GCC unroll 12
          for (std::size_t i = 0; i < height * width; ++i) {
            sums[i] = hn::MulAdd(hn::Set(d, rows[i / width][k]),
                                 hn::LoadU(d, weights + i % width * lanes), sums[i]);
          }
        }
      }
#pragma GCC unroll 12
      for (std::size_t i = 0; i < height * width; ++i) {
        hn::StoreU(hn::Max(sums[i], hn::Set(d, least)), d,
                   &output(frame(i / width), column + i % width * lanes));
      }
    }
  }
  return column;
}

void convolve(const Tdnn::Layer& layer, const Matrix& input, float least, Matrix& output) {
  const lanes::HWY_NAMESPACE::Floats d;
  std::size_t column = convolve_columns<2>(d, layer, input, least, 0, output);
  column = convolve_columns<1>(d, layer, input, least, column, output);
  convolve_columns<1>(hn::CappedTag<float, 1>(), layer, input, least, column, output);
}

}  // namespace earmark::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark::numeric {

HWY_EXPORT(convolve);

void Tdnn::Layer::apply(const Matrix& input, bool rectify, Matrix& output) const {
  const float least = rectify ? 0 : std::numeric_limits<float>::lowest();
  HWY_DYNAMIC_DISPATCH(convolve)(*this, input, least, output);
}

}  // namespace earmark::numeric
#endif
