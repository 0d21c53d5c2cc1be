#include "nodes/diarization/voices.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "nodes/channel/line_simulator.hpp"
#include "nodes/channel/line_simulator_effects.hpp"
#include "nodes/diarization/moments.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::diarization {
namespace {

using audio::Waveform;
using testing::one_after_another;
using testing::silence;
using testing::spoken;

void check_turns(const Talker& voice, const std::vector<Turn>& expected) {
  REQUIRE(voice.turns.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(voice.turns[i].start_s - expected[i].start_s) < 1);
    CHECK(std::abs(voice.turns[i].end_s - expected[i].end_s) < 1);
  }
}

TEST_CASE("moments give the costs of a full-covariance Gaussian") {
  // Each axis in turn is +-sqrt(d) times 2, so the variances are 4. A shear keeps the determinant.
  const auto axes = [](float offset) {
    Moments moments;
    for (std::size_t i = 0; i < 2 * Moments::dimensions; ++i) {
      std::vector<float> frame(Moments::dimensions);
      frame[i / 2] = (i % 2 == 0 ? 2.0F : -2.0F) * std::sqrt(float{Moments::dimensions});
      frame[0] += offset;
      frame[1] += frame[0];
      moments.add(frame);
    }
    return moments;
  };
  const Moments own = axes(1);
  CHECK(own.cost() / own.count() == doctest::Approx(19 * std::log(2)).epsilon(0.01));
  const Gaussian gaussian(own);
  const double two_deviations_off = gaussian.cost_of(axes(5)) - gaussian.cost_of(own);
  CHECK(two_deviations_off / own.count() == doctest::Approx(2).epsilon(0.01));
}

TEST_CASE("silence, tones and noise have no voice") {
  for (const Waveform& sound : {silence(0), testing::hiss(1 / 8000.0), silence(10),
                                testing::tones(10, {350, 440}), testing::hiss(10)}) {
    CHECK(find_voices(sound).empty());
  }
}

TEST_CASE("one talker is one voice, whose turns run through short pauses only") {
  for (const char* name : {"en_US_f_Allison", "fr_CA_f_June", "it_IT_m_Carlo"}) {
    const std::vector<Talker> voices =
        find_voices(one_after_another({testing::tones(3, {425}), spoken(name, 10, 10), silence(1),
                                       spoken(name, 10, 20), silence(5), spoken(name, 10, 30)}));
    REQUIRE(voices.size() == 1);
    check_turns(voices[0], {{3, 24}, {29, 39}});
  }
  const std::vector<Talker> brief = find_voices(spoken("it_IT_m_Carlo", 1));
  REQUIRE(brief.size() == 1);
  CHECK(brief[0].turns.front().start_s >= 0);
  CHECK(brief[0].turns.back().end_s <= 1);
}

TEST_CASE("talkers who share a line are told apart, and known again when they return") {
  Waveform call = channel::simulate_line(
      one_after_another({spoken("it_IT_m_Carlo", 12), spoken("fr_CA_f_June", 15),
                         spoken("it_IT_m_Carlo", 5, 12), spoken("en_US_f_Allison", 20),
                         spoken("fr_CA_f_June", 8, 15)}),
      channel::LineKind::electret, 1);
  SUBCASE("8 kHz") {}
  SUBCASE("16 kHz") { call = {16000, channel::resampled(call.samples, 8000, 16000)}; }
  const std::vector<Talker> voices = find_voices(call);
  REQUIRE(voices.size() == 3);
  check_turns(voices[0], {{0, 12}, {27, 32}});
  check_turns(voices[1], {{12, 27}, {52, 60}});
  check_turns(voices[2], {{32, 52}});
  CHECK(voices[0].turns[0].end_s <= voices[1].turns[0].start_s);
  CHECK(find_voices(testing::scaled(call, 32768)) == voices);
}

TEST_CASE("a window that is too long or too narrow in band is refused") {
  CHECK_HAS(testing::error_of([] { find_voices(silence(max_window_s + 1)); }), "into windows");
  CHECK_HAS(testing::error_of([] { find_voices({4000, {0}}); }), "at 4000 Hz");
}

}  // namespace
}  // namespace earmark::diarization
