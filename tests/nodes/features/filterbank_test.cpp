#include "nodes/features/cepstra.hpp"
#include "tests/nodes/features/compare.hpp"
#include "tests/support/simd.hpp"

namespace earmark::features {

TEST_CASE("the filterbank gives the numbers that kaldi-native-fbank 1.23 does") {
  struct Known {
    std::size_t frame, filter;
    double value;
  };
  const std::vector<Known> known{{0, 0, -2.9289},   {0, 13, -3.0700},  {0, 47, -0.6196},
                                 {0, 79, 2.0691},   {11, 0, -14.6425}, {11, 13, -5.7256},
                                 {11, 47, 0.7182},  {11, 79, 2.0392},  {24, 0, -10.5451},
                                 {24, 13, -4.6507}, {24, 47, -0.3214}, {24, 79, 1.9101}};
  audio::Waveform chirp{16000};
  for (int n = 0; n < 4000; ++n) {
    chirp.samples.push_back(0.3 * std::sin(n * n * 3e-4) + 0.05 * (n * n % 101 / 50.0 - 1));
  }
  testing::on_each_simd_target([&] {
    const Features bank = filterbank(chirp, {});
    REQUIRE(bank.frames.rows() == 25);
    for (const auto& [frame, filter, value] : known) {
      CHECK(std::abs(bank.frames(frame, filter) - value) < 2e-3);
    }
    CHECK(filterbank({16000, std::vector<float>(800)}, {}).frames(2, 5) ==
          doctest::Approx(-15.9424));
  });
  CHECK(filters_under(4000, 16000, 80) == 60);
  CHECK(filters_under(4700, 8000, 80) == 80);
}

}  // namespace earmark::features
