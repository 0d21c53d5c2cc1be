#include "nodes/vectors/packed_rows.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "nodes/numeric/algebra.hpp"
#include "tests/support/simd.hpp"

namespace earmark::vectors {

TEST_CASE("packed rows multiply and subtract as their unpacked values do") {
  for (const std::size_t length : {5, 203, 9219}) {
    const PackedRows rows(testing::normal_matrix(11, length, 1));
    const numeric::Matrix vector = testing::normal_matrix(1, length, 2);
    testing::on_each_simd_target([&] {
      const std::vector<float> product = rows.multiply(vector.row(0));
      std::vector<float> expected(length);
      std::vector<float> rest(length);
      rows.subtract_from(rest, product);
      for (std::size_t r = 0; r < rows.rows(); ++r) {
        CHECK(std::abs(product.at(r) - numeric::dot(rows.row(r), vector.row(0))) <
              2e-4 * std::sqrt(length));
        numeric::add_scaled(expected, -product[r], rows.row(r));
      }
      numeric::add_scaled(rest, -1, expected);
      CHECK(numeric::dot(rest, rest) < 1e-12 * numeric::dot(expected, expected));
    });
  }
}

TEST_CASE("a product of the largest levels and values does not overflow") {
  numeric::Matrix ones(1, 50'000);
  std::ranges::fill(ones.values(), 1.0F);
  testing::on_each_simd_target(
      [&] { CHECK(PackedRows(ones).multiply(ones.row(0)).at(0) == doctest::Approx(50'000)); });
}

}  // namespace earmark::vectors
