#include "nodes/neural/diarization_utterances.hpp"

#include <doctest/doctest.h>

namespace earmark::neural {
namespace {

/// What the segmentation, the speech detector and the guide say, laid end to end.
struct Opinions {
  void add(std::size_t frames, Segmentation::Frame locals, std::int32_t guide_talker = 0) {
    segmentation.frames.insert(segmentation.frames.end(), frames, locals);
    speech.frames.insert(speech.frames.end(), frames, locals[0] >= 0 ? 1 : 0);
    guide.insert(guide.end(), frames, guide_talker);
  }
  std::vector<std::string> utterances() const {
    std::vector<std::string> texts;
    for (const Utterance& utterance : utterances_of(segmentation, speech, guide)) {
      texts.push_back(described(times_of(utterance.frames)) + (utterance.is_doubtful ? "?" : ""));
    }
    return texts;
  }
  std::vector<std::string> turns(const std::vector<std::optional<std::size_t>>& talkers,
                                 const TurnOptions& options = {}) const {
    const std::vector<Utterance> found = utterances_of(segmentation, speech, guide);
    REQUIRE(found.size() == talkers.size());
    std::vector<std::string> texts;
    for (const auto& own : turns_of(segmentation, found, talkers, guide, options)) {
      texts.push_back(described(own));
    }
    return texts;
  }

  Segmentation segmentation;
  sad::Speech speech;
  std::vector<std::int32_t> guide;
};

using Texts = std::vector<std::string>;

}  // namespace

TEST_CASE_FIXTURE(Opinions, "a change of talker that either opinion finds ends an utterance") {
  add(200, {0, -1}, 0);
  add(100, {0, -1}, 1);
  add(100, {1, -1}, 1);
  add(30, {1, -1}, 0);
  CHECK(utterances() == Texts{"2.0 s at 0.0-2.0", "1.0 s at 2.0-3.0", "1.0 s at 3.0-4.0"});
  CHECK(turns({0, 1, 1}) == Texts{"2.0 s at 0.0-2.0", "2.3 s at 2.0-4.3"});
}

TEST_CASE_FIXTURE(Opinions, "long speech is cut at its longest pause that leaves enough") {
  for (const auto& [spoken, pause] : {std::pair{50, 90}, {150, 20}, {100, 40}, {200, 0}}) {
    add(spoken, {0, -1});
    add(pause, {-1, -1});
  }
  CHECK(utterances() == Texts{"3.0 s at 0.0-0.5, 1.4-2.9, 3.1-4.1", "2.0 s at 4.5-6.5"});
}

TEST_CASE_FIXTURE(Opinions,
                  "overlapping talk is in both talkers' turns and in no clean utterance") {
  add(200, {0, -1});
  add(50, {0, 1});
  add(200, {1, -1});
  add(40, {1, 2});
  CHECK(utterances() == Texts{"2.0 s at 0.0-2.0", "2.0 s at 2.5-4.5", "0.4 s at 4.5-4.9?"});
  const Texts expected{"2.9 s at 0.0-2.5, 4.5-4.9", "2.9 s at 2.0-4.9"};
  CHECK(turns({0, 1, 0}) == expected);
  // Nobody talks over themselves.
  CHECK(turns({0, 1, 1}) == expected);
  CHECK(turns({0, 0, 0}) == Texts{"4.9 s at 0.0-4.9"});
  CHECK(turns({0, 0, 0}, {.least_unknown_s = 0.5}) ==
        Texts{"4.9 s at 0.0-4.9", "0.9 s at 2.0-2.5, 4.5-4.9"});
}

TEST_CASE_FIXTURE(Opinions, "a flicker of another talker does not break a turn") {
  add(200, {1, -1});
  add(100, {0, -1});
  add(10, {1, -1});
  add(100, {0, -1});
  CHECK(turns({0, 1}) == Texts{"2.0 s at 0.0-2.0", "2.1 s at 2.0-4.1"});
}

TEST_CASE_FIXTURE(Opinions, "a turn runs on through a short pause, but not through other sounds") {
  for (const auto& [pause, guide_talker] : {std::pair{100, 0}, {300, 0}, {100, -1}, {0, 0}}) {
    add(100, {0, -1});
    add(pause, {-1, -1}, guide_talker);
  }
  CHECK(turns({0}) == Texts{"5.2 s at 0.0-3.1, 5.9-7.0, 8.0-9.0"});
}

}  // namespace earmark::neural
