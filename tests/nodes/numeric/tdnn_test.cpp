#include "nodes/numeric/tdnn.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "nodes/numeric/random.hpp"

namespace earmark::numeric {
namespace {

TEST_CASE("a time-delay network gives the sums of its definition, across blocks and at the ends") {
  Random random(5);
  const auto filled = [&](std::size_t rows, std::size_t columns) {
    Matrix matrix(rows, columns);
    for (float& value : matrix.values()) value = static_cast<float>(random.uniform(-1, 1));
    return matrix;
  };
  constexpr long inputs = 5, hidden = 57, length = 1001;
  const Tdnn network{{{4, 2, 1, filled(4 * inputs, hidden), std::vector(hidden, 0.5F)},
                      {3, 1, 2, filled(3 * hidden, 1), {-1}}}};
  const Matrix frames = filled(length, inputs), outputs = network(frames);
  REQUIRE(outputs.rows() == 501);
  for (const long at : {0, 1, 200, 383, 384, 500}) {
    double expected = -1;
    for (long k = 0; k < 3 * hidden; ++k) {
      const long first = 2 * (at + 2 * (k / hidden - 1)) - 1;
      double sum = 0.5;
      for (long j = 0; j < 4 * inputs; ++j) {
        sum += frames(std::clamp(first + j / inputs, 0L, length - 1), j % inputs) *
               network.layers[0].weights(j, k % hidden);
      }
      expected += std::max(sum, 0.0) * network.layers[1].weights(k, 0);
    }
    CHECK(outputs(at, 0) == doctest::Approx(expected).epsilon(1e-4));
  }
  CHECK(network(Matrix(0, inputs)).rows() == 0);
}

}  // namespace
}  // namespace earmark::numeric
