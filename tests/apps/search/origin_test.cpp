#include "apps/search/speakers/origin.hpp"

#include <doctest/doctest.h>

namespace earmark::speakers {

using diarization::cut, diarization::tidied, diarization::without;

TEST_CASE("turns are joined and taken from one another") {
  CHECK(tidied({{5, 6}, {0, 3}, {1, 2}, {3, 4}}) == Turns{{0, 4}, {5, 6}});
  CHECK(without({{0, 10}, {20, 30}}, {{2, 3}, {8, 22}}) == Turns{{0, 2}, {3, 8}, {22, 30}});
  CHECK(without({{2, 3}}, {{0, 5}}).empty());
  CHECK(without({{2, 3}}, {{0, 2}, {3, 5}}) == Turns{{2, 3}});
}

TEST_CASE("turns are cut from audio that starts later than its file") {
  const audio::Waveform sound{2, {0, 1, 2, 3, 4, 5}};
  CHECK(cut(sound, 10, {{10.5, 11.5}, {12.5, 99}}).samples == std::vector<float>{1, 2, 5});
}

TEST_CASE("what comes through a pipe has no location") {
  const Locator locate(std::vector<std::string>{"-:A", "-calls"});
  CHECK(locate("-").empty());
  CHECK(locate("-/a.wav").empty());
  CHECK(locate("./-calls/a.wav") == std::filesystem::current_path() / "-calls/a.wav");
}

}  // namespace earmark::speakers
