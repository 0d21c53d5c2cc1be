#include "nodes/channel/line_simulator.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "graph/job.hpp"
#include "nodes/channel/line_simulator_effects.hpp"
#include "nodes/registry.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::channel {
namespace {

using audio::Waveform;

double level_db(const Waveform& sound, double start_s, double length_s) {
  const std::span<const float> samples = sound.samples;
  return 20 * std::log10(rms_of(samples.subspan(start_s * 8000, length_s * 8000)));
}

Waveform through_line_node(const Waveform& sound, const graph::Labels& labels,
                           const graph::Settings& settings = {}, const char* name = "call") {
  const graph::Segment segment{.name = name, .labels = labels};
  const void* port = &sound;
  const auto node = standard_nodes().find("line.simulate")->make(settings, nullptr);
  const graph::Value changed = node({.ports = &port, .segment = &segment});
  return changed ? *std::static_pointer_cast<const Waveform>(changed) : sound;
}

TEST_CASE("a simulated line is set by its seed, and keeps any audio's length and range") {
  const Waveform words = testing::spoken("fr_CA_f_June", 1.01);
  for (const std::string_view name : line_kind_names) {
    const LineKind kind = line_kind_named(name);
    CHECK(simulate_line(words, kind, 1).samples == simulate_line(words, kind, 1).samples);
    CHECK(simulate_line(words, kind, 1).samples != simulate_line(words, kind, 2).samples);
    CHECK(simulate_line(testing::silence(1), kind, 1).samples == testing::silence(1).samples);
    for (const Waveform& sound : {words, Waveform{16000, words.samples}, Waveform{8000, {0.5F}},
                                  testing::silence(0), testing::scaled(words, 1e38F)}) {
      const Waveform heard = simulate_line(sound, kind, 3);
      CHECK(heard.rate_hz == sound.rate_hz);
      CHECK(heard.samples.size() == sound.samples.size());
      CHECK(std::all_of(heard.samples.begin(), heard.samples.end(),
                        [](float sample) { return std::abs(sample) <= 1; }));
    }
  }
}

TEST_CASE("a carbon line cuts the bass and adds its share of noise") {
  const Waveform probe = testing::one_after_another(
      {testing::tones(0.5, {1000}), testing::tones(0.5, {100}), testing::silence(0.5)});
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const Waveform heard = simulate_line(probe, LineKind::carbon, seed);
    CHECK(level_db(heard, 0.1, 0.3) - level_db(heard, 0.6, 0.3) > 12);
    const double snr_db = level_db(heard, 0, 1.5) - level_db(heard, 1.1, 0.4);
    CHECK(std::abs(snr_db - 26) < 7);
  }
}

TEST_CASE("the equaliser has the gains it is given") {
  const auto gain_db = [](const Equaliser& equaliser, double hz) {
    Waveform tone = testing::tones(1, {hz}, std::sqrt(2));
    equaliser.apply(tone.samples);
    return doctest::Approx(level_db(tone, 0.5, 0.5)).epsilon(0.01);
  };
  Equaliser high(8000), low(8000), peak(8000);
  high.high_pass(300);
  low.low_pass(3000, 0.5);
  peak.peak(1000, 5, 2);
  CHECK(gain_db(high, 300) == -3.01);
  CHECK(gain_db(high, 3000) == 0);
  CHECK(gain_db(low, 3000) == -6.02);
  CHECK(gain_db(peak, 1000) == 5);
}

TEST_CASE("GSM keeps the waveform in place, but not exactly") {
  const Waveform words = testing::spoken("en_US_f_Allison", 2);
  Waveform coded = words;
  pass_through_gsm(coded);
  const Waveform error = testing::together(testing::scaled(coded, -1), words);
  const double snr_db = level_db(words, 0, 2) - level_db(error, 0, 2);
  CHECK(snr_db > 6);
  CHECK(snr_db < 25);
}

TEST_CASE("reverberation dies away at the rate asked, and compression narrows the levels") {
  Waveform click = testing::silence(1);
  click.samples[0] = 1;
  numeric::Random random(1);
  reverberate(click, 0.6, 0, random);
  CHECK(std::abs(level_db(click, 0.1, 0.1) - level_db(click, 0.4, 0.1) - 33) < 5);
  Waveform step =
      testing::one_after_another({testing::tones(1, {500}, 1), testing::tones(1, {500}, 0.1)});
  compress(step, 0.5, 0.05);
  CHECK(std::abs(level_db(step, 0.5, 0.5) - level_db(step, 1.5, 0.5) - 10) < 0.1);
}

TEST_CASE("kinds of line are drawn in their shares") {
  std::array<int, line_kind_names.size()> counts{};
  for (std::uint64_t seed = 0; seed < 4000; ++seed) {
    ++counts.at(static_cast<std::size_t>(draw_line_kind(seed, 0.6)));
  }
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    CHECK(std::abs(counts[kind] - (kind == 4 ? 2400 : 400)) < 100);
  }
}

TEST_CASE("line.simulate changes only copies, by their number and content") {
  const Waveform words = testing::spoken("it_IT_m_Carlo", 1);
  CHECK(through_line_node(words, {}).samples == words.samples);
  const Waveform first = through_line_node(words, {{"copy", "1"}});
  CHECK(first.samples != words.samples);
  CHECK(first.samples == through_line_node(words, {{"copy", "1"}}, {}, "renamed").samples);
  CHECK(first.samples != through_line_node(words, {{"copy", "2"}}).samples);
  CHECK(line_seed(words, 1) != line_seed(first, 1));
  CHECK(through_line_node(words, {{"strange_condition", "1"}}).samples.size() == 9412);
  CHECK(through_line_node(words, {{"strange_condition", "2"}}).samples.size() == 6957);

  const auto refusal = [&](const graph::Labels& labels) {
    return testing::error_of([&] { through_line_node(words, labels); });
  };
  CHECK_HAS(refusal({{"copy", "2nd"}}), "copy is '2nd'");
  CHECK_HAS(testing::error_of([] { line_kind_named("tin can"); }), "electret, carbon");
}

}  // namespace
}  // namespace earmark::channel
