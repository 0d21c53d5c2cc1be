#include "nodes/diarization/audio_fingerprint.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "graph/bytes.hpp"
#include "nodes/channel/line_simulator.hpp"
#include "nodes/channel/line_simulator_effects.hpp"
#include "nodes/diarization/fingerprint_index.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::diarization {
namespace {

using testing::one_after_another;
using testing::spoken;

TEST_CASE("a greeting is found in another call, after a codec, a line or a change of rate") {
  const audio::Waveform greeting = spoken("en_US_f_Allison", 5);
  const AudioFingerprint first = audio_fingerprint(
      one_after_another({spoken("it_IT_m_Carlo", 7), greeting, spoken("it_IT_m_Carlo", 10, 7)}));
  audio::Waveform call =
      one_after_another({spoken("fr_CA_f_June", 3.007), testing::scaled(greeting, 0.3F),
                         spoken("fr_CA_f_June", 9, 5)});
  SUBCASE("as it is") {}
  SUBCASE("GSM") { channel::pass_through_gsm(call); }
  SUBCASE("a mobile line") { call = simulate_line(call, channel::LineKind::digital_cell, 1); }
  SUBCASE("22 kHz") { call = {22050, audio::resampled(call.samples, 8000, 22050)}; }
  const auto stored = graph::from_bytes<AudioFingerprint>(graph::to_bytes(first));
  const std::vector<SharedSpan> spans = shared_spans(audio_fingerprint(call), stored);
  REQUIRE(spans.size() == 1);
  CHECK(std::abs(spans[0].start_s - 3) < 0.4);
  CHECK(std::abs(spans[0].end_s - 8) < 0.4);
  CHECK(std::abs(spans[0].other_start_s - spans[0].start_s - 4) < 0.04);
}

TEST_CASE("other words of the same voice, silence, tones and noise are not shared") {
  const auto with_lulls = [](double start_s) {
    return audio_fingerprint(
        one_after_another({testing::silence(3), testing::tones(5, {350, 440}), testing::hiss(5),
                           spoken("en_US_f_Allison", 15, start_s)}));
  };
  CHECK(shared_spans(with_lulls(0), with_lulls(15)).empty());
  CHECK(shared_spans(with_lulls(0), audio_fingerprint(testing::silence(0))).empty());
  CHECK(shared_spans({}, with_lulls(0)).empty());
}

TEST_CASE("an index names the audio that is shared, and forgets the oldest when it is full") {
  FingerprintIndex index(2048);
  for (int number = 0; number < 6; ++number) {
    index.add(audio_fingerprint(spoken("fr_CA_f_June", 10, 10 * number)), number, 100);
  }
  CHECK(index.find(audio_fingerprint(spoken("fr_CA_f_June", 4, 3))).empty());
  const std::vector<SharedSpan> spans =
      index.find(audio_fingerprint(spoken("fr_CA_f_June", 4, 43)));
  REQUIRE(spans.size() == 1);
  CHECK(spans[0].other == 4);
  CHECK(spans[0].other_start_s - spans[0].start_s == doctest::Approx(103));
}

}  // namespace
}  // namespace earmark::diarization
