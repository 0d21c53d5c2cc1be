#include "nodes/diarization/talkers.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "nodes/audio/load.hpp"
#include "nodes/audio/resampler.hpp"
#include "nodes/channel/line_simulator.hpp"
#include "nodes/channel/line_simulator_effects.hpp"
#include "nodes/diarization/linking.hpp"
#include "nodes/sad/network.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::diarization {
namespace {

using audio::Waveform;
using testing::hold_music;
using testing::one_after_another;
using testing::silence;
using testing::spoken;

Diarization diarized(const Waveform& audio, int speakers = 0) {
  const features::RelativeSpectra spectra = features::relative_spectra(audio);
  return find_talkers(spectra, sad::detect_by_network(spectra), {.speakers = speakers});
}

void check_turns(const Talker& talker, const Turns& expected) {
  INFO(described(talker.turns));
  REQUIRE(talker.turns.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(talker.turns[i].start_s - expected[i].start_s) < 0.7);
    CHECK(std::abs(talker.turns[i].end_s - expected[i].end_s) < 0.7);
  }
}

TEST_CASE("silence, noise, dialling and ringing have no talker") {
  Waveform dialling = silence(1), ringing = silence(0);
  for (const double low_hz : {697, 770, 852, 941, 697, 852, 770, 941}) {
    dialling = one_after_another({dialling, testing::tones(0.12, {low_hz, 1336}), silence(0.1)});
    ringing = one_after_another({ringing, testing::tones(0.4, {400, 450}), silence(0.2)});
  }
  for (const Waveform& sound :
       {silence(0), testing::hiss(1 / 8000.0), silence(10), testing::tones(10, {350, 440}),
        testing::hiss(10), testing::hiss(10, 0.01, 0.95), dialling, ringing}) {
    CHECK(diarized(sound).talkers.empty());
  }
}

TEST_CASE("none of Debian's hold music, which the networks never heard, has a talker") {
  int tunes = 0;
  for (const auto& file : std::filesystem::directory_iterator("/usr/share/asterisk/moh")) {
    if (file.path().extension() != ".wav") continue;
    INFO(file.path());
    Waveform tune = audio::load({.path = file.path()}, 8000);
    CHECK(diarized(tune).talkers.empty());
    channel::pass_through_gsm(tune);
    CHECK(diarized(tune).talkers.empty());
    ++tunes;
  }
  CHECK(tunes >= 5);
}

TEST_CASE("music is no part of a turn, but speech over it is") {
  const Waveform over =
      testing::together(spoken("it_IT_m_Carlo", 8, 6), testing::scaled(hold_music(8, 30), 0.25F));
  const Diarization found = diarized(
      one_after_another({hold_music(5), spoken("it_IT_m_Carlo", 6), hold_music(6, 10), over}));
  REQUIRE(found.talkers.size() == 1);
  check_turns(found.talkers[0], {{5, 11}, {17, 25}});
}

TEST_CASE("one talker is one voice, whose turns run through short pauses only") {
  for (const char* name : {"en_US_f_Allison", "fr_CA_f_June", "it_IT_m_Carlo"}) {
    const Diarization found =
        diarized(one_after_another({testing::tones(3, {425}), spoken(name, 10, 10), silence(1),
                                    spoken(name, 10, 20), silence(5), spoken(name, 10, 30)}));
    REQUIRE(found.talkers.size() == 1);
    check_turns(found.talkers[0], {{3, 24}, {29, 39}});
    CHECK(diarized(spoken(name, 200)).talkers.size() == 1);
  }
  const Diarization brief = diarized(spoken("it_IT_m_Carlo", 1));
  REQUIRE(brief.talkers.size() == 1);
  CHECK(brief.talkers[0].turns.front().start_s >= 0);
  CHECK(brief.talkers[0].turns.back().end_s <= 1);
}

Waveform three_talkers() {
  return one_after_another({spoken("it_IT_m_Carlo", 4), spoken("fr_CA_f_June", 5),
                            spoken("it_IT_m_Carlo", 3, 4), spoken("en_US_f_Allison", 8),
                            spoken("fr_CA_f_June", 4, 5), spoken("en_US_f_Allison", 6, 8)});
}

TEST_CASE("talkers who share a line are told apart in short turns, and known when they return") {
  Waveform call = channel::simulate_line(three_talkers(), channel::LineKind::electret, 1);
  SUBCASE("8 kHz") {}
  SUBCASE("16 kHz") { call = {16000, audio::resampled(call.samples, 8000, 16000)}; }
  const std::vector<Talker> talkers = diarized(call).talkers;
  REQUIRE(talkers.size() == 3);
  check_turns(talkers[0], {{0, 4}, {9, 12}});
  check_turns(talkers[1], {{4, 9}, {20, 24}});
  check_turns(talkers[2], {{12, 20}, {24, 30}});
  CHECK(talkers[0].turns[0].end_s <= talkers[1].turns[0].start_s);
}

TEST_CASE("a count of speakers is met, whether it is too low or too high") {
  for (const int count : {1, 2, 3, 5})
    CHECK(diarized(three_talkers(), count).talkers.size() == count);
}

TEST_CASE("a window that is too long is refused") {
  CHECK_HAS(testing::error_of([] { diarized(silence(max_window_s + 1)); }), "into windows");
}

Diarization window_of(std::initializer_list<std::size_t> people, double seconds = 10) {
  Diarization window;
  for (const std::size_t person : people) {
    std::vector<float> embedding(32, 0.05F);
    embedding[person] = 1;
    window.talkers.push_back({{{0, seconds}}, embedding});
  }
  return window;
}

TEST_CASE("talkers are linked across windows") {
  const auto linked = [](TalkerLinker linker) {
    for (const auto& window :
         {window_of({7, 3}), window_of({}), window_of({5, 7}), window_of({3})}) {
      linker.add(window);
    }
    return linker.finish();
  };
  using People = std::vector<std::size_t>;
  CHECK(linked(TalkerLinker()) == People{0, 1, 2, 0, 1});
  CHECK(linked(TalkerLinker(1)) == People{0, 0, 0, 0, 0});
  CHECK(std::ranges::max(linked(TalkerLinker(4))) == 3);
}

TEST_CASE("a linker that is full forgets those who spoke least") {
  TalkerLinker linker({}, 3);
  for (std::size_t guest = 1; guest < 20; ++guest) {
    linker.add(window_of({0}, 100));
    linker.add(window_of({guest}, static_cast<double>(guest)));
  }
  linker.add(window_of({1}));
  const std::vector<std::size_t> people = linker.finish();
  for (std::size_t guest = 1; guest < 20; ++guest) {
    CHECK(people[2 * guest - 2] == 0);
    CHECK(people[2 * guest - 1] == guest);
  }
  CHECK(people.back() == 20);
}

}  // namespace
}  // namespace earmark::diarization
