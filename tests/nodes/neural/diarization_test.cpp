#include "nodes/neural/diarization.hpp"

#include <doctest/doctest.h>

#include "graph/parallel.hpp"
#include "nodes/diarization/talkers.hpp"
#include "nodes/sad/network.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::neural {
namespace {

using diarization::Diarization;
using diarization::Turns;

constexpr const char* carlo = "it_IT_m_Carlo";
constexpr const char* june = "fr_CA_f_June";

/// Carlo until 6 s, June until 12 s, music until 22 s, Carlo until 28 s and June until 34 s.
audio::Waveform call_with_music() {
  using testing::spoken;
  return testing::one_after_another({spoken(carlo, 6), spoken(june, 6), testing::hold_music(10, 20),
                                     spoken(carlo, 6, 6), spoken(june, 6, 6)});
}

Diarization diarized_by(const Segmenter& segmenter, const Embedder& embedder,
                        const audio::Waveform& audio, const DiarizationOptions& options = {},
                        int guide_speakers = 0) {
  const features::RelativeSpectra spectra = features::relative_spectra(audio);
  const sad::Speech speech = sad::detect_by_network(spectra);
  return diarize(audio, speech, segmenter.segment(audio, speech),
                 diarization::find_talkers(spectra, speech, {.speakers = guide_speakers}), embedder,
                 options);
}

void check_near(const diarization::Talker& talker, const Turns& expected) {
  INFO(described(talker.turns));
  CHECK(seconds_of(without(talker.turns, expected)) < 1.2);
  CHECK(seconds_of(without(expected, talker.turns)) < 1.2);
}

void check_call(const Diarization& found) {
  REQUIRE(found.talkers.size() == 2);
  check_near(found.talkers[0], {{0, 6}, {22, 28}});
  check_near(found.talkers[1], {{6, 12}, {28, 34}});
}

struct TinyNetworks {
  testing::Scratch folder;
  Segmenter segmenter{folder.write("segmenter.onnx", testing::tiny_segmentation_network())};
  Embedder embedder{folder.write("embedder.onnx", testing::tiny_network())};
};

}  // namespace

TEST_CASE_FIXTURE(TinyNetworks, "a count of talkers is kept, alike on any number of threads") {
  const audio::Waveform call = call_with_music();
  Diarization alone, shared;
  graph::with_threads(1, [&] { alone = diarized_by(segmenter, embedder, call, {.speakers = 2}); });
  graph::with_threads(3, [&] { shared = diarized_by(segmenter, embedder, call, {.speakers = 2}); });
  check_call(alone);
  CHECK(alone.talkers == shared.talkers);
  for (const int count : {1, 3, 5}) {
    CHECK(diarized_by(segmenter, embedder, call, {.speakers = count}).talkers.size() == count);
  }
  CHECK(
      diarized_by(segmenter, embedder, testing::spoken(carlo, 1), {.speakers = 9}).talkers.size() ==
      1);
}

TEST_CASE_FIXTURE(TinyNetworks, "what the segmentation takes for a talker is none without speech") {
  for (const audio::Waveform& sound :
       {testing::silence(0), testing::silence(3), testing::tones(5, {440, 480}),
        testing::hold_music(20, 20)}) {
    CHECK(diarized_by(segmenter, embedder, sound).talkers.empty());
  }
}

TEST_CASE_FIXTURE(TinyNetworks, "what is said over a talker does not reach their embedding") {
  Segmentation segmentation{std::vector<Segmentation::Frame>(600, {0, -1})};
  std::fill_n(&segmentation.frames[400], 200, Segmentation::Frame{0, 1});
  const sad::Speech speech{std::vector<std::uint8_t>(600, 1)};
  const auto diarized = [&](const audio::Waveform& ending) {
    const audio::Waveform audio = testing::one_after_another(
        {testing::spoken(carlo, 4), testing::silence(0.5), testing::scaled(ending, 0.3F)});
    return diarize(audio, speech, segmentation, {}, embedder);
  };
  const Diarization found = diarized(testing::spoken(june, 1.5));
  REQUIRE(found.talkers.size() == 2);
  check_near(found.talkers[0], {{0, 6}});
  check_near(found.talkers[1], {{4, 6}});
  CHECK(found.talkers[0].utterances.size() == 1);
  CHECK(found.talkers[1].utterances.empty());
  CHECK(found.talkers[0] == diarized(testing::hiss(1.5)).talkers[0]);
}

TEST_CASE_FIXTURE(TinyNetworks, "what only the segmentation takes for speech starts no talker") {
  Segmentation segmentation{std::vector<Segmentation::Frame>(800, {0, -1})};
  std::fill_n(&segmentation.frames[400], 400, Segmentation::Frame{1, -1});
  sad::Speech speech{std::vector<std::uint8_t>(800)};
  const audio::Waveform audio =
      testing::one_after_another({testing::spoken(carlo, 4), testing::hold_music(4)});
  CHECK(diarize(audio, speech, segmentation, {}, embedder, {.speakers = 2}).talkers.empty());

  std::fill_n(speech.frames.begin(), 400, 1);
  for (const auto& [share, end_s] : {std::pair{0.0, 8.0}, {1.33, 4.0}}) {
    const Diarization found = diarize(audio, speech, segmentation, {}, embedder,
                                      {.speakers = 2, .faint_speech_share = share});
    REQUIRE(found.talkers.size() == 1);
    check_near(found.talkers[0], {{0, end_s}});
  }
}

TEST_CASE("the real networks tell talkers apart, even when the guide does not" *
          doctest::skip(!testing::has_reference_dir())) {
  const Segmenter segmenter(testing::reference_dir() / "models/segmentation.onnx");
  const Embedder embedder(testing::reference_dir() / "models/campplus.onnx");
  check_call(diarized_by(segmenter, embedder, call_with_music()));
  check_call(diarized_by(segmenter, embedder, call_with_music(), {}, 1));
  CHECK(diarized_by(segmenter, embedder, testing::spoken(june, 20)).talkers.size() == 1);
}

}  // namespace earmark::neural
