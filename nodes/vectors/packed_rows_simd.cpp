#include <algorithm>
#include <cmath>

#include "nodes/numeric/simd_targets.hpp"
#include "nodes/vectors/packed_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nodes/vectors/packed_rows_simd.cpp"
#include <hwy/foreach_target.h>

#include "nodes/numeric/lanes_simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace earmark::vectors::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace simd = lanes::HWY_NAMESPACE;

/// Levels in one vector: four to a lane.
constexpr std::size_t levels_per_step = 4 * simd::lane_count;

HWY_INLINE auto load_levels(const std::int8_t* levels) {
  return hn::LoadU(simd::Ints(), reinterpret_cast<const std::int32_t*>(levels));
}

/// A vector in 16 bits, with the values for a lane's even bytes paired, and those for its odd ones.
struct Rounded {
  std::vector<std::int32_t> even;
  std::vector<std::int32_t> odd;
  float unit = 0;
  double total = 0;
};

Rounded rounded(const float* values, std::size_t length) {
  const simd::Floats d;
  auto largest = hn::Set(d, 1e-20F);
  for (std::size_t k = 0; k < length; k += simd::lane_count) {
    largest = hn::Max(largest, hn::Abs(hn::LoadU(d, values + k)));
  }
  Rounded made{std::vector<std::int32_t>(length / 4), std::vector<std::int32_t>(length / 4),
               hn::GetLane(hn::MaxOfLanes(d, largest)) / 32767};
  std::vector<std::int32_t> whole(length);
  for (std::size_t k = 0; k < length; k += simd::lane_count) {
    hn::StoreU(hn::NearestInt(hn::LoadU(d, values + k) * hn::Set(d, 1 / made.unit)), simd::Ints(),
               &whole[k]);
  }
  std::int64_t total = 0;
  for (std::size_t i = 0; i < length / 4; ++i) {
    const std::int32_t* four = &whole[4 * i];
    made.even[i] = four[2] << 16 | (four[0] & 0xFFFF);
    made.odd[i] = four[3] << 16 | (four[1] & 0xFFFF);
    total += std::int64_t{four[0]} + four[1] + four[2] + four[3];
  }
  made.total = static_cast<double>(total);
  return made;
}

/// Levels are raised by 128, so that masks unpack them.
double dot_with_levels(const std::int8_t* levels, const Rounded& vector) {
  constexpr std::size_t most_lanes_without_overflow = 128 * simd::lane_count;
  const simd::Ints ints;
  const auto signs = hn::Set(ints, static_cast<std::int32_t>(0x80808080));
  const auto even_bytes = hn::Set(ints, 0x00FF00FF);
  double total = -128 * vector.total;
  for (std::size_t i = 0; i < vector.even.size();) {
    simd::Sums<std::int32_t> even;
    simd::Sums<std::int32_t> odd;
    even.start(0);
    odd.start(0);
    for (const std::size_t end = std::min(vector.even.size(), i + most_lanes_without_overflow);
         i < end; i += simd::lane_count) {
      const auto raised = load_levels(levels + 4 * i) ^ signs;
      even.add(raised & even_bytes, hn::LoadU(ints, &vector.even[i]));
      odd.add(hn::ShiftRight<8>(raised) & even_bytes, hn::LoadU(ints, &vector.odd[i]));
    }
    total += simd::total(simd::Floats(), even.floats() + odd.floats());
  }
  return total * vector.unit;
}

void multiply_levels(const std::int8_t* levels, std::span<const float> vector,
                     std::span<float> product) {
  const std::size_t whole = vector.size() / levels_per_step * levels_per_step;
  const Rounded head = rounded(vector.data(), whole);
  for (float& element : product) {
    double sum = dot_with_levels(levels, head);
    for (std::size_t k = whole; k < vector.size(); ++k)
      sum += static_cast<float>(levels[k]) * vector[k];
    element = static_cast<float>(sum);
    levels += vector.size();
  }
}

void add_levels(const std::int8_t* levels, std::span<const float> factors, std::span<float> sum) {
  constexpr std::size_t rows_at_once = 8;
  const simd::Floats d;
  const std::size_t length = sum.size();
  const std::size_t whole = length / levels_per_step * levels_per_step;
  // Each step's sums are kept by their byte's place in its lane, and put in order at the end.
  std::vector<float> by_byte(whole);
  for (std::size_t first = 0; first < factors.size(); first += rows_at_once) {
    const std::size_t last = std::min(factors.size(), first + rows_at_once);
    for (std::size_t k = 0; k < whole; k += levels_per_step) {
      hn::Vec<simd::Floats> sums[4];
#pragma GCC unroll 4
      for (int byte = 0; byte < 4; ++byte)
        sums[byte] = hn::LoadU(d, &by_byte[k + byte * simd::lane_count]);
      for (std::size_t r = first; r < last; ++r) {
        auto bytes = load_levels(levels + r * length + k);
        const auto factor = hn::Set(d, factors[r]);
#pragma GCC unroll 4
        for (int byte = 3; byte >= 0; --byte) {
          sums[byte] = hn::MulAdd(hn::ConvertTo(d, hn::ShiftRight<24>(bytes)), factor, sums[byte]);
          bytes = hn::ShiftLeft<8>(bytes);
        }
      }
#pragma GCC unroll 4
      for (int byte = 0; byte < 4; ++byte)
        hn::StoreU(sums[byte], d, &by_byte[k + byte * simd::lane_count]);
    }
  }
  for (std::size_t k = 0; k < whole; k += levels_per_step) {
    for (std::size_t lane = 0; lane < simd::lane_count; ++lane) {
#pragma GCC unroll 4
      for (std::size_t byte = 0; byte < 4; ++byte) {
        sum[k + 4 * lane + byte] += by_byte[k + byte * simd::lane_count + lane];
      }
    }
  }
  for (std::size_t r = 0; r < factors.size(); ++r) {
    for (std::size_t k = whole; k < length; ++k) {
      sum[k] += factors[r] * static_cast<float>(levels[r * length + k]);
    }
  }
}

}  // namespace earmark::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace earmark::vectors {

HWY_EXPORT(multiply_levels);
HWY_EXPORT(add_levels);

std::vector<float> PackedRows::multiply(std::span<const float> vector) const {
  expect_length(vector.size(), columns_);
  std::vector<float> product(rows());
  HWY_DYNAMIC_DISPATCH(multiply_levels)(levels_.data(), vector, product);
  for (std::size_t r = 0; r < rows(); ++r) product[r] *= steps_[r];
  return product;
}

void PackedRows::subtract_from(std::span<float> vector, std::vector<float> weights) const {
  expect_length(vector.size(), columns_);
  expect_length(weights.size(), rows());
  for (std::size_t r = 0; r < rows(); ++r) weights[r] *= -steps_[r];
  HWY_DYNAMIC_DISPATCH(add_levels)(levels_.data(), weights, vector);
}

}  // namespace earmark::vectors
#endif
