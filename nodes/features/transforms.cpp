#include "nodes/features/transforms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "graph/failure.hpp"
#include "graph/parallel.hpp"
#include "nodes/features/kernels.hpp"

namespace earmark::features {
namespace {

using numeric::Matrix;

constexpr double rasta_history_s = 3;
constexpr double least_deviation = 1e-5;

/// Each column's mean of `term(value, column)` over the first `rows` rows, summed in fixed order.
std::vector<double> column_means(const Matrix& frames, std::size_t rows, auto term) {
  const std::size_t width = frames.columns();
  std::vector<std::vector<double>> blocks((rows + frames_per_block - 1) / frames_per_block);
  graph::for_each_block(rows, frames_per_block, [&](std::size_t begin, std::size_t end) {
    std::vector<double> sums(width);
    for (std::size_t t = begin; t < end; ++t) {
      const float* row = frames.row(t).data();
      for (std::size_t d = 0; d < width; ++d) sums[d] += term(row[d], d);
    }
    blocks[begin / frames_per_block] = std::move(sums);
  });
  std::vector<double> means(width);
  for (const std::vector<double>& sums : blocks) {
    for (std::size_t d = 0; d < width; ++d) means[d] += sums[d] / static_cast<double>(rows);
  }
  return means;
}

std::vector<float> mean_row(const Matrix& frames, std::size_t rows) {
  const auto means = column_means(frames, rows, [](double value, std::size_t) { return value; });
  return {means.begin(), means.end()};
}

/// `left`, which may have no columns, and beside it the slopes of `frames`.
Matrix with_slopes(const Matrix& left, const Matrix& frames, std::size_t reach) {
  const std::size_t rows = frames.rows(), width = frames.columns();
  const float scale = 3.0F / static_cast<float>(reach * (reach + 1) * (2 * reach + 1));
  Matrix both(rows, left.columns() + width);
  graph::for_each_block(rows, frames_per_block, [&](std::size_t begin, std::size_t end) {
    Matrix slopes(end - begin, width);
    for (std::size_t k = 1; k <= reach; ++k) {
      const float weight = scale * static_cast<float>(k);
      for (std::size_t t = begin; t < end;) {
        // Away from the ends, all the rows are one long loop.
        const std::size_t run = t >= k && t + k < rows ? std::min(end, rows - k) - t : 1;
        const float* after = frames.row(std::min(t + k, rows - 1)).data();
        const float* before = frames.row(t - std::min(t, k)).data();
        float* out = slopes.row(t - begin).data();
        for (std::size_t i = 0; i < run * width; ++i) out[i] += weight * (after[i] - before[i]);
        t += run;
      }
    }
    for (std::size_t t = begin; t < end; ++t) {
      float* rest = std::copy_n(left.row(t).data(), left.columns(), both.row(t).data());
      std::copy_n(slopes.row(t - begin).data(), width, rest);
    }
  });
  return both;
}

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(left.rows(), left.columns() + right.columns());
  graph::for_each_block(both.rows(), frames_per_block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t) {
      float* rest = std::copy_n(left.row(t).data(), left.columns(), both.row(t).data());
      std::copy_n(right.row(t).data(), right.columns(), rest);
    }
  });
  return both;
}

/// The normal quantiles of i / (2 window) for i from 1, each by Newton's method from the last.
std::vector<float> rank_quantiles(std::size_t window) {
  std::vector<float> quantiles(2 * window - 1);
  double x = 0;
  for (std::size_t i = 1; i < window; ++i) {
    const double mass = static_cast<double>(i) / static_cast<double>(window);
    for (double step = 1; step > 1e-4; x += step) {
      step = (mass - std::erf(x)) * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
    }
    quantiles[window - 1 + i] = static_cast<float>(std::numbers::sqrt2 * x);
    quantiles[window - 1 - i] = -quantiles[window - 1 + i];
  }
  return quantiles;
}

}  // namespace

Features rasta(const Features& input, double pole) {
  const Matrix& in = input.frames;
  const auto rows = static_cast<std::ptrdiff_t>(in.rows());
  const auto history = static_cast<std::size_t>(rasta_history_s / input.shift_s) + 1;
  const std::vector<float> past = mean_row(in, std::min(in.rows(), history));
  const auto row = [&](std::ptrdiff_t t) {
    return t < 0 ? past.data() : in.row(std::min(t, rows - 1)).data();
  };
  Features result{Matrix(in.rows(), in.columns()), input.shift_s};
  if (rows == 0) return result;
  const auto decay = static_cast<float>(pole);
  const float no_denormals = 1e-20F;
  std::vector<float> state(in.columns());
  for (std::ptrdiff_t t = -2; t < rows; ++t) {
    const float *a = row(t + 2), *b = row(t + 1), *c = row(t - 1), *e = row(t - 2);
    for (std::size_t d = 0; d < state.size(); ++d) {
      state[d] = decay * state[d] + (0.2F * (a[d] - e[d]) + 0.1F * (b[d] - c[d]) + no_denormals);
    }
    if (t >= 0) std::copy(state.begin(), state.end(), result.frames.row(t).begin());
  }
  return result;
}

Features deltas(const Features& input, const DeltaOptions& options) {
  const Matrix none(input.frames.rows(), 0);
  const Matrix& kept = options.keep_input ? input.frames : none;
  const std::size_t reach = options.reach_frames;
  if (options.order == 1) return {with_slopes(kept, input.frames, reach), input.shift_s};
  const Matrix slopes = with_slopes(none, input.frames, reach);
  return {with_slopes(side_by_side(kept, slopes), slopes, reach), input.shift_s};
}

Features warp(const Features& input, double window_s) {
  const std::size_t rows = input.frames.rows();
  Features result{Matrix(rows, input.frames.columns()), input.shift_s};
  if (rows == 0) return result;
  const auto window = static_cast<std::size_t>(std::lround(window_s / input.shift_s)) | 1U;
  const std::vector<float> quantiles = rank_quantiles(std::min(window, rows));
  graph::for_each_block(rows, frames_per_block, [&](std::size_t begin, std::size_t end) {
    warp_frames(input.frames, quantiles, begin, end, result.frames);
  });
  return result;
}

Features normalise(const Features& input, Moments moments) {
  const Matrix& in = input.frames;
  const std::vector<float> means = mean_row(in, in.rows());
  std::vector<float> scales(in.columns(), 1);
  if (moments == Moments::mean_and_variance) {
    const auto variances = column_means(in, in.rows(), [&](float value, std::size_t d) {
      const double offset = value - means[d];
      return offset * offset;
    });
    for (std::size_t d = 0; d < scales.size(); ++d) {
      scales[d] = static_cast<float>(1 / std::max(std::sqrt(variances[d]), least_deviation));
    }
  }
  Features result{Matrix(in.rows(), in.columns()), input.shift_s};
  graph::for_each_block(in.rows(), frames_per_block, [&](std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t) {
      const float* from = in.row(t).data();
      float* to = result.frames.row(t).data();
      for (std::size_t d = 0; d < scales.size(); ++d) to[d] = (from[d] - means[d]) * scales[d];
    }
  });
  return result;
}

void require_frames(const Features& input, std::size_t count) {
  if (input.frames.rows() != count) {
    throw std::runtime_error(
        fmt::format("one input has {} frames and the other {}; give both the same shift_ms, and "
                    "select speech from neither or both",
                    input.frames.rows(), count));
  }
}

Features join(const Features& first, const Features& second) {
  require_frames(first, second.frames.rows());
  return {side_by_side(first.frames, second.frames), first.shift_s};
}

Features select(const Features& input, std::span<const std::uint8_t> is_speech,
                double min_speech_s) {
  require_frames(input, is_speech.size());
  std::vector<std::size_t> first_rows;  // in the result, of each block
  std::size_t count = 0;
  for (auto rest = is_speech; !rest.empty();) {
    const auto block = rest.first(std::min(rest.size(), frames_per_block));
    first_rows.push_back(count);
    count += block.size() - std::ranges::count(block, 0);
    rest = rest.subspan(block.size());
  }
  const auto least =
      static_cast<std::size_t>(std::max(1L, std::lround(min_speech_s / input.shift_s)));
  if (count == 0 && is_speech.size() >= least) {
    throw graph::NothingToUse(
        fmt::format("no speech in {:.1f} s of audio; check that it is the right file and side",
                    input.seconds()));
  }
  if (count < least) {
    throw graph::NothingToUse(
        fmt::format("too short: {:.2f} s of speech in {:.2f} s of audio, and {:.2f} s is needed",
                    count * input.shift_s, input.seconds(), least * input.shift_s));
  }
  Features result{Matrix(count, input.frames.columns()), input.shift_s};
  graph::for_each_block(is_speech.size(), frames_per_block, [&](auto begin, auto end) {
    float* out = result.frames.row(first_rows[begin / frames_per_block]).data();
    for (std::size_t t = begin; t < end; ++t) {
      if (is_speech[t] == 0) continue;
      out = std::copy_n(input.frames.row(t).data(), input.frames.columns(), out);
    }
  });
  return result;
}

}  // namespace earmark::features
