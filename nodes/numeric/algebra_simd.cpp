#include <algorithm>

#include "graph/parallel.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nodes/numeric/algebra_simd.cpp"
#include <hwy/foreach_target.h>

#include "nodes/numeric/lanes_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace earmark::numeric::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace simd = lanes::HWY_NAMESPACE;

/// Dot products of `m` rows at `a` with `n` rows at `b`.
template <std::size_t m, std::size_t n>
HWY_INLINE void dot_tile(const float* a, const float* b, std::size_t length, float* out,
                         std::size_t out_stride) {
  const simd::Floats d;
  hn::Vec<simd::Floats> sums[m * n];
#pragma GCC unroll 12
  for (auto& sum : sums) sum = hn::Zero(d);
  std::size_t k = 0;
  for (; k + simd::lane_count <= length; k += simd::lane_count) {
#pragma GCC unroll 12
    for (std::size_t i = 0; i < m * n; ++i) {
      sums[i] = hn::MulAdd(hn::LoadU(d, a + i / n * length + k),
                           hn::LoadU(d, b + i % n * length + k), sums[i]);
    }
  }
#pragma GCC unroll 12
  for (std::size_t i = 0; i < m * n; ++i) {
    float sum = simd::total(d, sums[i]);
    for (std::size_t t = k; t < length; ++t) sum += a[i / n * length + t] * b[i % n * length + t];
    out[i / n * out_stride + i % n] = sum;
  }
}

void dot_rows(const float* a, std::size_t a_rows, const float* b, std::size_t b_rows,
              std::size_t length, float* out, std::size_t out_stride) {
  std::size_t i = 0;
  for (; i + 4 <= a_rows; i += 4, a += 4 * length, out += 4 * out_stride) {
    std::size_t j = 0;
    for (; j + 3 <= b_rows; j += 3) dot_tile<4, 3>(a, b + j * length, length, out + j, out_stride);
    for (; j < b_rows; ++j) dot_tile<4, 1>(a, b + j * length, length, out + j, out_stride);
  }
  for (; i < a_rows; ++i, a += length, out += out_stride) {
    std::size_t j = 0;
    for (; j + 4 <= b_rows; j += 4) dot_tile<1, 4>(a, b + j * length, length, out + j, out_stride);
    for (; j < b_rows; ++j) dot_tile<1, 1>(a, b + j * length, length, out + j, out_stride);
  }
}

float dot_in_chains(const float* a, const float* b, std::size_t length) {
  constexpr std::size_t chains = 4;
  const simd::Floats d;
  hn::Vec<simd::Floats> sums[chains];
#pragma GCC unroll 4
  for (auto& sum : sums) sum = hn::Zero(d);
  std::size_t k = 0;
  for (; k + chains * simd::lane_count <= length; k += chains * simd::lane_count) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < chains; ++i) {
      const std::size_t at = k + i * simd::lane_count;
      sums[i] = hn::MulAdd(hn::LoadU(d, a + at), hn::LoadU(d, b + at), sums[i]);
    }
  }
  float total = simd::total(d, (sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; k < length; ++k) total += a[k] * b[k];
  return total;
}

void add_multiple(float* sum, float factor, const float* values, std::size_t count) {
  simd::for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::LoadU(d, values + i), hn::LoadU(d, sum + i)), d,
               sum + i);
  });
}

void exp_each(float* values, std::size_t count) {
  simd::for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(simd::exp(d, hn::LoadU(d, values + i)), d, values + i);
  });
}

void log_each(float* values, std::size_t count) {
  simd::for_each_vector(count, [&](auto d, std::size_t i) HWY_ATTR {
    hn::StoreU(hn::Log(d, hn::LoadU(d, values + i)), d, values + i);
  });
}

void normalise_columns(float* logs, std::size_t rows, std::size_t stride, std::size_t columns,
                       float* log_sums) {
  simd::for_each_vector(columns, [&](auto d, std::size_t c) HWY_ATTR {
    const auto at = [&](std::size_t r) HWY_ATTR { return hn::LoadU(d, logs + r * stride + c); };
    auto highest = at(0);
    for (std::size_t r = 1; r < rows; ++r) highest = hn::Max(highest, at(r));
    auto sum = hn::Zero(d);
    for (std::size_t r = 0; r < rows; ++r) sum = sum + simd::exp(d, at(r) - highest);
    const auto excess = hn::Log(d, sum);
    for (std::size_t r = 0; r < rows; ++r) {
      hn::StoreU(at(r) - highest - excess, d, logs + r * stride + c);
    }
    hn::StoreU(highest + excess, d, log_sums + c);
  });
}

}  // namespace earmark::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark::numeric {
namespace {

HWY_EXPORT(dot_rows);
HWY_EXPORT(dot_in_chains);
HWY_EXPORT(add_multiple);
HWY_EXPORT(exp_each);
HWY_EXPORT(log_each);
HWY_EXPORT(normalise_columns);

void expect_same_length(std::size_t a, std::size_t b) {
  if (a == b) return;
  throw std::runtime_error("cannot combine vectors of " + std::to_string(a) + " and " +
                           std::to_string(b) + " values");
}

}  // namespace

float dot(std::span<const float> a, std::span<const float> b) {
  expect_same_length(a.size(), b.size());
  float sum = 0;
  HWY_DYNAMIC_DISPATCH(dot_rows)(a.data(), 1, b.data(), 1, a.size(), &sum, 1);
  return sum;
}

float long_dot(std::span<const float> a, std::span<const float> b) {
  expect_same_length(a.size(), b.size());
  return HWY_DYNAMIC_DISPATCH(dot_in_chains)(a.data(), b.data(), a.size());
}

std::vector<float> multiply(const Matrix& matrix, std::span<const float> vector) {
  expect_same_length(matrix.columns(), vector.size());
  std::vector<float> product(matrix.rows());
  const auto kernel = HWY_DYNAMIC_DISPATCH(dot_rows);
  kernel(matrix.values().data(), matrix.rows(), vector.data(), 1, vector.size(), product.data(), 1);
  return product;
}

Matrix multiply_transposed(const Matrix& a, const Matrix& b) {
  expect_same_length(a.columns(), b.columns());
  Matrix product(a.rows(), b.rows());
  // Square blocks whose rows stay in the cache together.
  const std::size_t side = std::clamp<std::size_t>(8192 / (a.columns() + 1), 2, 16) * 12;
  const std::size_t across = (b.rows() + side - 1) / side;
  graph::for_each_block(
      (a.rows() + side - 1) / side * across, 1, [&](std::size_t block, std::size_t) {
        const std::size_t i = block / across * side;
        const std::size_t j = block % across * side;
        const auto kernel = HWY_DYNAMIC_DISPATCH(dot_rows);
        kernel(a.row(i).data(), std::min(side, a.rows() - i), b.row(j).data(),
               std::min(side, b.rows() - j), a.columns(), &product(i, j), b.rows());
      });
  return product;
}

void add_scaled(std::span<float> sum, float factor, std::span<const float> values) {
  expect_same_length(sum.size(), values.size());
  HWY_DYNAMIC_DISPATCH(add_multiple)(sum.data(), factor, values.data(), sum.size());
}

void exp_in_place(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(exp_each)(values.data(), values.size());
}

void log_in_place(std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(log_each)(values.data(), values.size());
}

std::vector<float> normalise_log_columns(Matrix& logs) {
  if (logs.rows() == 0) throw std::runtime_error("cannot normalise columns with nothing in them");
  std::vector<float> log_sums(logs.columns());
  const auto kernel = HWY_DYNAMIC_DISPATCH(normalise_columns);
  graph::for_each_block(logs.columns(), 16384, [&](std::size_t begin, std::size_t end) {
    kernel(&logs(0, begin), logs.rows(), logs.columns(), end - begin, &log_sums[begin]);
  });
  return log_sums;
}

}  // namespace earmark::numeric
#endif
