#include <doctest/doctest.h>

#include <cmath>

#include "graph/bytes.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/speaker_vector.hpp"
#include "tests/nodes/vectors/population.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::vectors {

TEST_CASE("a speaker's own recording in the cohort does not change their normalisation much") {
  std::vector<float> scores(200);
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] = 0.05F * std::sin(i);
  const CohortStatistics clean(scores);
  scores[0] = 1;
  CHECK(CohortStatistics(scores).deviation == doctest::Approx(clean.deviation).epsilon(0.001));
}

TEST_CASE("an uncertain update leaves the anchor alone, and a certain one extends it") {
  Population home(1, 0);
  const Domain domain = home.domain();
  const std::vector<float> speaker = home.new_speaker();
  const std::vector<float> impostor = home.new_speaker();
  SpeakerVector model;
  model.add(home.voice_in(domain, speaker), {1, true});
  const CentredEmbedding test = home.voice_in(domain, impostor);
  const Comparison before = model.compare(test);
  CHECK(before.adapted_score == before.anchor_score);

  for (int i = 0; i < 4; ++i) model.add(home.voice_in(domain, impostor), {0.75});
  model = graph::from_bytes<SpeakerVector>(graph::to_bytes(model));
  const Comparison after = model.compare(test);
  CHECK(after.anchor_score == before.anchor_score);
  CHECK(after.reliability == before.reliability);
  CHECK(after.adapted_score > before.adapted_score + 3);
  CHECK(after.adaptation == 0.6);

  model.add(home.voice_in(domain, speaker), {1, true});
  CHECK(model.compare(test).anchor_score != before.anchor_score);
  CHECK(model.compare(test).reliability > before.reliability);
}

TEST_CASE("a sum's normalisation equals that of scoring the sum against the cohort afresh") {
  Population home(1, 0);
  const Domain domain = home.domain();
  const CentredEmbedding first = home.voice_in(domain, home.new_speaker());
  const CentredEmbedding second = home.voice_in(domain, home.new_speaker());
  const CentredEmbedding test = home.voice_in(domain, home.new_speaker());
  VoiceSum sum;
  sum.add(first, 1);
  sum.add(second, 0.5);

  // So far from the centre that centring leaves its direction alone.
  Embedding joined{std::vector<float>(Population::dimensions), 20};
  numeric::add_scaled(joined.values, 2e6, first.direction);
  numeric::add_scaled(joined.values, 1e6, second.direction);
  VoiceSum afresh;
  afresh.add(domain.place(joined, joined), 1);
  CHECK(sum.score(sum.dot(test), test) ==
        doctest::Approx(afresh.score(afresh.dot(test), test)).epsilon(1e-3));
}

TEST_CASE("an empty or non-finite segment leaves a model untouched") {
  Population home(1, 0);
  CentredEmbedding voice = home.voice_in(home.domain(), home.new_speaker());
  SpeakerVector model;
  model.add(voice, {1, true});
  const std::string before = graph::to_bytes(model);
  SUBCASE("empty") { voice.speech_s = 0; }
  SUBCASE("not finite") { voice.direction[3] = NAN; }
  CHECK_HAS(testing::error_of([&] { model.add(voice, {0.5}); }), "no speech");
  CHECK(graph::to_bytes(model) == before);
}

}  // namespace earmark::vectors
