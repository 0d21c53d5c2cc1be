#include "nodes/neural/embedder.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "graph/failure.hpp"
#include "nodes/audio/resampler.hpp"
#include "nodes/neural/band.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/random.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/sounds.hpp"
#include "tests/support/tiny_network.hpp"

namespace earmark::neural {
namespace {

using audio::Waveform;
using testing::spoken;

struct TinyEmbedder {
  testing::Scratch folder;
  Embedder embedder{folder.write("tiny.onnx", testing::tiny_network())};
};

Waveform at_rate(const Waveform& sound, int rate_hz) {
  return {rate_hz, audio::resampled(sound.samples, sound.rate_hz, rate_hz)};
}

Waveform with_noise(Waveform sound, double amplitude) {
  numeric::Random random(1);
  for (float& sample : sound.samples) sample += amplitude * random.uniform(-1, 1);
  return sound;
}

double cosine_of(const vectors::Embedding& a, const vectors::Embedding& b) {
  return numeric::dot(a.values, b.values);
}

}  // namespace

TEST_CASE_FIXTURE(TinyEmbedder, "only sound that comes and goes above 4 kHz makes a band wide") {
  const auto is_wide = [&](const Waveform& sound) {
    return is_wide_band(embedder.filterbank(sound).frames, 16000);
  };
  const Waveform call = spoken("it_IT_m_Carlo", 6);
  CHECK_FALSE(is_wide(call));
  CHECK_FALSE(is_wide(with_noise(at_rate(call, 48000), 0.01)));
  // Played twice as fast, it fills the band.
  CHECK(is_wide({16000, call.samples}));
}

TEST_CASE_FIXTURE(TinyEmbedder, "an embedding is alike at any rate and level") {
  const Waveform call = spoken("it_IT_m_Carlo", 6);
  const vectors::Embedding original = embedder.embed(call);
  CHECK(original.speech_s == doctest::Approx(6));
  CHECK(cosine_of(original, original) == doctest::Approx(1));
  CHECK(cosine_of(original, embedder.embed(testing::scaled(call, 1e-3F))) > 0.9999);
  CHECK(cosine_of(original, embedder.embed(with_noise(at_rate(call, 48000), 2e-5))) > 0.999);
}

TEST_CASE_FIXTURE(TinyEmbedder, "short speech is repeated to whole blocks, and long is sampled") {
  const features::Features speech = embedder.filterbank(spoken("fr_CA_f_June", 0.5));
  features::Features repeated{numeric::Matrix(200, 80)};
  for (std::size_t t = 0; t < 200; ++t) {
    std::ranges::copy(speech.frames.row(t % 50), repeated.frames.row(t).begin());
  }
  CHECK(cosine_of(embedder.embed(speech), embedder.embed(repeated)) > 0.99999);

  // One filter moves in the first half, and another in the second.
  features::Features halves{numeric::Matrix(1600, 80)};
  for (std::size_t t = 0; t < 1600; ++t) halves.frames(t, t < 800 ? 0 : 1) = t % 2;
  const vectors::Embedding sampled = embedder.embed(halves, {.chunk_s = 2, .most_speech_s = 4});
  CHECK(sampled.speech_s == doctest::Approx(16));
  CHECK(cosine_of(sampled, embedder.embed(halves, {.chunk_s = 2})) > 0.9999);
  CHECK(cosine_of(sampled, embedder.embed(halves, {.chunk_s = 2, .most_speech_s = 2})) < 0.99);
}

TEST_CASE_FIXTURE(TinyEmbedder, "only the frames that are speech are embedded") {
  const Waveform call = spoken("it_IT_m_Carlo", 4);
  sad::Speech speech{std::vector<std::uint8_t>(401)};
  CHECK_THROWS_AS(embedder.embed(call, &speech), graph::NothingToUse);
  std::fill_n(speech.frames.begin(), 150, 1);
  CHECK(embedder.embed(call, &speech).speech_s == doctest::Approx(1.5));
}

TEST_CASE("an export's metadata sets its front end") {
  const testing::Scratch folder;
  const auto embedder_with = [&](const Metadata& metadata) {
    return Embedder(folder.write("tiny.onnx", testing::tiny_network(1, metadata)));
  };
  const Waveform call = spoken("it_IT_m_Carlo", 1);
  const auto level_with = [&](const char* normalise) {
    return embedder_with({{"framework", "wespeaker"},
                          {"sample_rate", "16000"},
                          {"normalize_samples", normalise}})
        .filterbank(call)
        .frames(50, 20);
  };
  CHECK(level_with("0") - level_with("1") == doctest::Approx(2 * std::log(32768)).epsilon(1e-4));
  const Embedder narrow = embedder_with({{"framework", "wespeaker"}, {"sample_rate", "8000"}});
  CHECK(narrow.filterbank(call).frames(50, 70) > -15);
  CHECK(narrow.embed(call).values.size() == 24);
  CHECK_HAS(testing::error_of([&] {
              embedder_with({{"framework", "nemo"}, {"sample_rate", "16000"}});
            }),
            "tiny.onnx is not a speaker-embedding network");
}

TEST_CASE("CAM++ tells voices apart" * doctest::skip(!testing::has_reference_dir())) {
  const Embedder embedder(testing::reference_dir() / "models/campplus.onnx");
  const Waveform call = spoken("fr_CA_f_June", 6);
  const vectors::Embedding enrolled = embedder.embed(call);
  CHECK(cosine_of(enrolled, embedder.embed(with_noise(at_rate(call, 48000), 2e-5))) > 0.99);
  CHECK(cosine_of(enrolled, embedder.embed(spoken("fr_CA_f_June", 6, 20))) > 0.7);
  CHECK(cosine_of(enrolled, embedder.embed(spoken("en_US_f_Allison", 6))) < 0.6);
}

}  // namespace earmark::neural
