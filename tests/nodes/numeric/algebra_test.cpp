#include "nodes/numeric/algebra.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/mixtures.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/simd.hpp"

namespace earmark::numeric {

TEST_CASE("products agree with doubles, and with each other bit for bit") {
  testing::on_each_simd_target([] {
    for (const std::size_t length : {0, 1, 7, 38, 4101}) {
      const Matrix a = testing::normal_matrix(length > 100 ? 27 : 9, length, 1);
      const Matrix b = testing::normal_matrix(length > 100 ? 29 : 7, length, 2);
      const Matrix product = multiply_transposed(a, b);
      for (std::size_t j = 0; j < b.rows(); ++j) {
        const std::vector<float> column = multiply(a, b.row(j));
        for (std::size_t i = 0; i < a.rows(); ++i) {
          double expected = 0;
          for (std::size_t k = 0; k < length; ++k) expected += double{a(i, k)} * b(j, k);
          CHECK(std::abs(product(i, j) - expected) < 1e-3);
          CHECK(std::abs(long_dot(a.row(i), b.row(j)) - expected) < 1e-3);
          CHECK(product(i, j) == column[i]);
          CHECK(product(i, j) == dot(a.row(i), b.row(j)));
        }
      }
    }
  });
}

TEST_CASE("exp, log and scaled sums agree with doubles") {
  testing::on_each_simd_target([] {
    const Matrix start = testing::normal_matrix(1, 203, 3, 0, 20);
    Matrix powers = start;
    exp_in_place(powers.values());
    Matrix logs = powers;
    log_in_place(logs.values());
    Matrix sums = start;
    add_scaled(sums.values(), 0.5F, logs.values());
    for (std::size_t i = 0; i < start.columns(); ++i) {
      CHECK(std::abs(powers(0, i) / std::exp(double{start(0, i)}) - 1) < 1e-5);
      CHECK(logs(0, i) == doctest::Approx(std::log(double{powers(0, i)})).epsilon(1e-6));
      CHECK(sums(0, i) == doctest::Approx(start(0, i) + 0.5 * logs(0, i)).epsilon(1e-6));
    }
  });
}

TEST_CASE("columns of logarithms are normalised however far from zero they lie") {
  testing::on_each_simd_target([] {
    const Matrix start = testing::normal_matrix(3, 21, 4, -5000, 60);
    Matrix logs = start;
    const std::vector<float> sums = normalise_log_columns(logs);
    for (std::size_t c = 0; c < start.columns(); ++c) {
      const double expected = testing::plain_log_sum({start(0, c), start(1, c), start(2, c)});
      CHECK(sums[c] == doctest::Approx(expected).epsilon(1e-6));
      CHECK(logs(1, c) == doctest::Approx(start(1, c) - expected).epsilon(1e-5));
    }
  });
}

TEST_CASE("sizes that differ are refused") {
  CHECK_HAS(testing::error_of([] { multiply_transposed(Matrix(2, 3), Matrix(2, 4)); }), "3 and 4");
}

}  // namespace earmark::numeric
