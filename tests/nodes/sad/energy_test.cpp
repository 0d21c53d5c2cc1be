#include "nodes/sad/energy.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "nodes/features/energy.hpp"
#include "nodes/sad/durations.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::sad {
namespace {

using audio::Waveform;
using testing::hiss;
using testing::one_after_another;
using testing::silence;
using testing::tones;

Speech speech_in(const Waveform& audio) { return detect_by_energy(features::log_energy(audio)); }

double share_of_speech(const Speech& speech, double start_s, double end_s) {
  const auto begin = speech.frames.begin() + static_cast<long>(start_s * 100);
  const auto end = speech.frames.begin() + static_cast<long>(end_s * 100);
  return static_cast<double>(std::count(begin, end, 1)) / static_cast<double>(end - begin);
}

Waveform cadence(const Waveform& on, double off_s) {
  const Waveform cycle = one_after_another({silence(off_s), on});
  return one_after_another({cycle, cycle, cycle, cycle, silence(off_s)});
}

TEST_CASE("a long recording's speech does not depend on where its blocks fall") {
  Waveform sound{8000};
  for (int part = 0; part < 2400; ++part) {
    const Waveform next =
        hiss(0.05 + 0.07 * (part % 7), part % 2 == 0 ? 0.1 : 0.002 * (1 + part % 5));
    sound.samples.insert(sound.samples.end(), next.samples.begin(), next.samples.end());
  }
  const features::Features energy = features::log_energy(sound);
  // A rotation keeps the levels, and so the percentiles, but for the frames by its seams.
  constexpr std::ptrdiff_t shift = 12'345;
  features::Features turned = energy;
  const std::span<float> levels = turned.frames.values();
  std::rotate(levels.begin(), levels.begin() + shift, levels.end());
  const auto frames = detect_by_energy(energy).frames;
  const auto turned_frames = detect_by_energy(turned).frames;
  REQUIRE(frames.size() > 60'000);
  CHECK(std::ranges::count(frames, 1) > 10'000);
  CHECK(std::equal(frames.begin() + shift + 600, frames.end() - 600, turned_frames.begin() + 600));
}

TEST_CASE("silence, DC, tones, steady noise and clicks hold no speech") {
  Waveform clicks = hiss(5, 0.001);
  for (const std::size_t at : {100, 9000, 20000}) std::fill_n(&clicks.samples[at], 30, 1.0F);
  const std::vector<Waveform> sounds{
      silence(0),
      hiss(1 / 8000.0),
      hiss(0.025),
      silence(5),
      {8000, std::vector<float>(40000, 0.3F)},
      tones(5, {1000}),
      tones(5, {50, 150}),
      tones(5, {350, 440}),
      cadence(tones(2, {440, 480}), 4),
      cadence(tones(0.4, {400, 450}), 0.2),
      cadence(tones(0.25, {480, 620}), 0.25),
      testing::together(cadence(tones(0.5, {425}), 0.5), hiss(5, 0.003)),
      hiss(60),
      hiss(60, 0.01, 0.99),
      one_after_another({hiss(3, 0.001), hiss(3, 0.1), silence(1), hiss(1, 0.01), silence(1)}),
      clicks};
  for (std::size_t i = 0; i < sounds.size(); ++i) {
    CAPTURE(i);
    const features::Features energy = features::log_energy(sounds[i]);
    CHECK(runs_of(detect_by_energy(energy)).empty());
    CHECK(runs_of(drop_quietest(energy, 0.1)).empty());
  }
}

TEST_CASE("speech is found beside a loud tone, digital silence and a click, and in noise") {
  const Waveform words = testing::scaled(testing::spoken("en_US_f_Allison", 4), 0.01F);
  const double alone = share_of_speech(speech_in(words), 0, 4);
  CHECK(alone > 0.6);
  Waveform audio = one_after_another({tones(5, {1000}, 0.9), words, silence(1), words});
  audio.samples[76000] = 1;
  const Speech speech = speech_in(audio);
  CHECK(share_of_speech(speech, 0, 5) == 0);
  CHECK(share_of_speech(speech, 9.05, 9.95) == 0);
  CHECK(std::abs(share_of_speech(speech, 5, 9) - alone) < 0.05);
  CHECK(std::abs(share_of_speech(speech, 10, 14) - alone) < 0.05);

  const Speech noisy =
      speech_in(testing::together(one_after_another({silence(4), words}), hiss(8, 0.0005)));
  CHECK(share_of_speech(noisy, 0, 3.9) == 0);
  CHECK(share_of_speech(noisy, 4, 8) > 0.4);
}

TEST_CASE("the speech frames do not depend on the level") {
  const Waveform words = one_after_another({testing::spoken("it_IT_m_Carlo", 8), silence(1)});
  for (const float gain : {0.01F, 32768.0F}) {
    CHECK(speech_in(testing::scaled(words, gain)).frames == speech_in(words).frames);
  }
}

TEST_CASE("the floor lies under the peak of the candidates, and only they can pass") {
  const Waveform words = testing::spoken("fr_CA_f_June", 4);
  const features::Features energy =
      features::log_energy(one_after_another({words, testing::scaled(words, 0.01F)}));
  CHECK(share_of_speech(detect_by_energy(energy), 4.1, 8) == 0);
  CHECK(share_of_speech(detect_by_energy(energy, {.floor_below_peak_db = 70}), 4, 8) > 0.6);
  Speech candidates{std::vector<std::uint8_t>(800)};
  std::fill(candidates.frames.begin() + 410, candidates.frames.end(), 1);
  const Speech refined = detect_by_energy(energy, {}, &candidates);
  CHECK(share_of_speech(refined, 0, 4) == 0);
  CHECK(std::abs(share_of_speech(refined, 4, 8) - share_of_speech(speech_in(words), 0, 4)) < 0.03);

  candidates.frames.pop_back();
  CHECK_HAS(testing::error_of([&] { detect_by_energy(energy, {}, &candidates); }), "799");
  CHECK_HAS(testing::error_of([] { detect_by_energy({numeric::Matrix(9, 2)}); }), "2 columns");
}

TEST_CASE("dropping the quietest tenth keeps the louder nine tenths") {
  const features::Features energy = features::log_energy(testing::spoken("it_IT_m_Carlo", 5));
  const Speech speech = drop_quietest(energy, 0.1);
  CHECK(share_of_speech(speech, 0, 5) == doctest::Approx(0.9));
  float loudest_dropped = -100, quietest_kept = 100;
  for (std::size_t t = 0; t < speech.frames.size(); ++t) {
    if (speech.frames[t] == 0) loudest_dropped = std::max(loudest_dropped, energy.frames(t, 0));
    if (speech.frames[t] == 1) quietest_kept = std::min(quietest_kept, energy.frames(t, 0));
  }
  CHECK(loudest_dropped <= quietest_kept);
}

TEST_CASE("gaps are bridged, then short speech is dropped, then the rest is padded") {
  const auto after = [](const std::string& marks, DurationOptions options) {
    Speech speech;
    for (const char mark : marks) speech.frames.push_back(mark == '#');
    std::string result;
    for (const auto frame : enforce_durations(speech, options).frames) result += frame ? '#' : '.';
    return result;
  };
  CHECK(after("", {}).empty());
  CHECK(after("#.##..#.###.#", {}) == "..##....###..");
  CHECK(after("#.#..#...##.#", {.min_speech_ms = 30, .bridge_ms = 10}) == "###......####");
  CHECK(after("##....#....##", {.pad_ms = 20}) == "####.....####");
}

}  // namespace
}  // namespace earmark::sad
