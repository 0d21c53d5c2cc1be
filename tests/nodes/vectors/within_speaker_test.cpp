#include "nodes/vectors/within_speaker.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "nodes/numeric/algebra.hpp"

namespace earmark::vectors {

TEST_CASE("whitening shrinks the direction in which a speaker varies, wherever they are") {
  std::vector<numeric::Matrix> speakers(2, numeric::Matrix(2, 2));
  speakers[0](0, 0) = 1;
  speakers[1](0, 0) = 3;
  speakers[1](0, 1) = speakers[1](1, 1) = 9;
  // All the variance, 2 after scaling, is in the first direction.
  const numeric::Matrix whitening = within_speaker_whitening(speakers, 0.5);
  CHECK(whitening(0, 0) == doctest::Approx(1 / std::sqrt(1.5)));
  CHECK(whitening(1, 1) == doctest::Approx(1 / std::sqrt(0.5)));
  CHECK(whitening(0, 1) == doctest::Approx(0));
  CHECK_THROWS(within_speaker_whitening(std::vector{numeric::Matrix(1, 2)}, 0.5));
}

TEST_CASE("merged centres land on one point, and other differences stay") {
  numeric::Matrix stretch(4, 4);
  for (std::size_t i = 0; i < 4; ++i) stretch(i, i) = 1 + i;
  const std::vector<std::vector<float>> centres{{1, 2, 3, 0}, {2, 0, 1, 0}, {0, 1, 5, 0}};
  const numeric::Matrix merged = merging_centres(stretch, centres);
  for (const std::vector<float>& centre : centres) {
    for (std::size_t i = 0; i < 4; ++i) {
      CHECK(numeric::multiply(merged, centre)[i] ==
            doctest::Approx(numeric::multiply(merged, centres[0])[i]));
    }
  }
  CHECK(merged(3, 3) == 4);
}

}  // namespace earmark::vectors
