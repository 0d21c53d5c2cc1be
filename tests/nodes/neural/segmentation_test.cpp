#include "nodes/neural/segmentation.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "tests/support/scratch.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::neural {
namespace {

/// Sounds of a steady magnitude, which is what the tiny network goes by.
struct SteadySounds {
  static constexpr float first = 0.3F, second = 0.75F, both = 1;

  void add(double seconds, float magnitude, bool is_speech = true) {
    const std::size_t start = audio.samples.size();
    audio.samples.insert(audio.samples.end(), std::lround(16000 * seconds), magnitude);
    for (std::size_t i = start; i < audio.samples.size(); i += 16000) audio.samples[i] = 1;
    speech.frames.insert(speech.frames.end(), std::lround(100 * seconds), is_speech ? 1 : 0);
  }
  Segmentation segmented() const { return segmenter.segment(audio, speech); }

  testing::Scratch folder;
  Segmenter segmenter{folder.write("tiny.onnx", testing::tiny_segmentation_network())};
  audio::Waveform audio{16000};
  sad::Speech speech;
};

bool is_all(const Segmentation& found, int begin, int end, Segmentation::Frame talkers) {
  return std::count(found.frames.begin() + begin, found.frames.begin() + end, talkers) ==
         end - begin;
}

}  // namespace

TEST_CASE_FIXTURE(SteadySounds, "talkers keep their times when long sounds are skipped") {
  add(20, second, false);
  add(0.5, 0, false);
  add(2, first);
  add(1, both);
  add(0.5, 0, false);
  add(30, second, false);
  add(0.5, 0, false);
  add(3, second);
  const Segmentation found = segmented();
  REQUIRE(found.frames.size() == speech.frames.size());
  CHECK(is_all(found, 0, 2000, {-1, -1}));
  CHECK(is_all(found, 2010, 2046, {-1, -1}));
  CHECK(is_all(found, 2052, 2246, {0, -1}));
  CHECK(is_all(found, 2254, 2346, {0, 1}));
  CHECK(is_all(found, 2410, 5400, {-1, -1}));
  CHECK(is_all(found, 5454, 5746, {1, -1}));

  for (float& sample : audio.samples) sample /= 1024;
  CHECK(segmented().frames == found.frames);
}

TEST_CASE_FIXTURE(SteadySounds, "a chunk ends at a late change of talker, and the last is full") {
  add(9, first);
  add(13, second);
  const Segmentation found = segmented();
  CHECK(is_all(found, 0, 896, {0, -1}));
  CHECK(is_all(found, 904, 1896, {4, -1}));
  CHECK(is_all(found, 1904, 2200, {7, -1}));
}

TEST_CASE_FIXTURE(SteadySounds, "audio without speech, or of one frame, can be segmented") {
  CHECK(segmented().frames.empty());
  add(0.01, first);
  CHECK(segmented().frames.size() == 1);
  speech.frames = {0};
  CHECK(is_all(segmented(), 0, 1, {-1, -1}));
}

TEST_CASE_FIXTURE(SteadySounds, "another kind of network is refused as a segmenter") {
  CHECK_THROWS_WITH(Segmenter(folder.write("other.onnx", testing::tiny_network())),
                    doctest::Contains("other.onnx is not a segmentation network"));
}

}  // namespace earmark::neural
