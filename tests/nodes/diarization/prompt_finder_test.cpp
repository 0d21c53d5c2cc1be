#include "nodes/diarization/prompt_finder.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "nodes/channel/line_simulator_effects.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::diarization {
namespace {

audio::Waveform greeting() { return testing::spoken("en_US_f_Allison", 5); }

audio::Waveform greeted_call(int number) {
  return testing::one_after_another({testing::silence(1 + 0.013 * number), greeting(),
                                     testing::spoken("fr_CA_f_June", 15, 20 * number)});
}

void check_is_greeting(const Recurrences& found) {
  const Turns turns = found.turns();
  REQUIRE(turns.size() == 1);
  CHECK(std::abs(turns[0].start_s - 1) < 0.5);
  CHECK(std::abs(turns[0].end_s - 6) < 0.5);
}

TEST_CASE("a greeting is a prompt from its second call on, and stays one prompt") {
  PromptFinder finder;
  CHECK(finder.add(audio_fingerprint(greeted_call(0)), "a").prompts.empty());
  const Recurrences second = finder.add(audio_fingerprint(greeted_call(1)), "b");
  check_is_greeting(second);
  CHECK(second.new_prompts.size() == 1);
  audio::Waveform coded = greeted_call(2);
  channel::pass_through_gsm(coded);
  const Recurrences third = finder.add(audio_fingerprint(coded), "c");
  check_is_greeting(third);
  CHECK(third.new_prompts.empty());
  CHECK(third.prompts.at(0).number == second.prompts.at(0).number);

  INFO("a copy of a call loses only the greeting, and the greeting alone loses nothing");
  check_is_greeting(finder.add(audio_fingerprint(greeted_call(2)), "copy of c"));
  CHECK(finder.add(audio_fingerprint(greeting()), "greeting").prompts.empty());
}

TEST_CASE("copies, clips, grown files and repeats within a recording are no prompts") {
  const audio::Waveform call = greeted_call(0);
  audio::Waveform other = call;
  std::string name = "other";
  SUBCASE("a copy") { channel::pass_through_gsm(other); }
  SUBCASE("a clip") { other = cut(call, 0, {{8, 14}}); }
  SUBCASE("grown") {
    other = testing::one_after_another({call, testing::spoken("it_IT_m_Carlo", 20)});
  }
  SUBCASE("a later window") {
    other = greeted_call(1);
    name = "call";
  }
  PromptFinder finder;
  finder.add(audio_fingerprint(call), "call");
  CHECK(finder.add(audio_fingerprint(other), name).prompts.empty());
}

}  // namespace
}  // namespace earmark::diarization
