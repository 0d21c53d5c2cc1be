#include <doctest/doctest.h>

#include <cmath>

#include "graph/bytes.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/speaker_vector.hpp"
#include "nodes/vectors/unlabelled_fit.hpp"
#include "tests/nodes/vectors/population.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::vectors {
namespace {

std::vector<double> scores_in(Population& people, const Domain& domain, bool same_speaker) {
  std::vector<double> scores;
  for (int trial = 0; trial < 400; ++trial) {
    const std::vector<float> speaker = people.new_speaker();
    SpeakerVector model;
    model.add(people.voice_in(domain, speaker), {1, true});
    scores.push_back(
        model.compare(people.voice_in(domain, same_speaker ? speaker : people.new_speaker()))
            .anchor_score);
  }
  return scores;
}

}  // namespace

TEST_CASE("an unlabelled fit brings impostors back to scale, however few voices fill the audio") {
  Population home(1, 0);
  const Domain shipped = home.domain();
  const std::vector<double> at_home = scores_in(home, shipped, false);
  const ImpostorScale usual{quantile(at_home, 0.8), quantile(at_home, 0.98)};
  Population away(2, 0.45F);
  CHECK(quantile(scores_in(away, shipped, false), 0.5) > usual.high);
  CHECK(away.voice_in(shipped, away.new_speaker()).novelty > 0.3);

  std::vector<Recording> sample;
  std::size_t voices = 30;
  SUBCASE("many voices") { away.add_speakers(sample, 30, 3); }
  SUBCASE("three voices fill 80%") {
    away.add_speakers(sample, 3, 36);
    away.add_speakers(sample, 27, 1);
  }
  SUBCASE("one voice fills 80%") {
    away.add_speakers(sample, 1, 116);
    away.add_speakers(sample, 29, 1);
  }
  SUBCASE("five voices") {
    away.add_speakers(sample, 5, 10);
    voices = 5;
  }
  const Domain fitted = fit_unlabelled(shipped, sample, 0.22).value();
  CHECK(fitted.impostors->voices >= voices - voices / 10);
  CHECK(fitted.impostors->voices <= voices + voices / 10);
  const auto carried = [&](bool same_speaker, double share) {
    return fitted.impostors->carry(quantile(scores_in(away, fitted, same_speaker), share), false,
                                   usual);
  };
  CHECK(carried(false, 0.98) < usual.high);
  CHECK(carried(true, 0.5) > usual.high);
  CHECK(away.voice_in(fitted, away.new_speaker()).novelty < 0.15);
}

TEST_CASE("audio that a domain already fits leaves it as it is") {
  Population home(1, 0);
  const Domain shipped = home.domain();
  std::vector<Recording> sample;
  home.add_speakers(sample, 10, 5);
  CHECK(!fit_unlabelled(shipped, sample, 0.22));
}

TEST_CASE("too few recordings or voices cannot be fitted to") {
  Population home(1, 0);
  const Domain shipped = home.domain();
  Population away(2, 0.45F);
  const std::vector<float> speaker = away.new_speaker();
  std::vector<Recording> sample;
  const auto refusal_of = [&](std::size_t count) {
    while (sample.size() < count) sample.push_back(away.recording_of(speaker));
    return testing::error_of([&] { fit_unlabelled(shipped, sample, 0.22); });
  };
  CHECK_HAS(refusal_of(11), "it found speech in 11 of the 12 recordings that it takes");
  CHECK_HAS(refusal_of(30), "seem to hold only 1 of the 4 different voices");
}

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
  const Voice test = home.voice_in(domain, impostor);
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
  const Voice first = home.voice_in(domain, home.new_speaker());
  const Voice second = home.voice_in(domain, home.new_speaker());
  const Voice test = home.voice_in(domain, home.new_speaker());
  VoiceSum sum;
  sum.add(first, 1);
  sum.add(second, 0.5);

  // So far from the centre that centring leaves its direction alone.
  Embedding joined{std::vector<float>(Population::dimensions), 20};
  numeric::add_scaled(joined.values, 2e6, first.direction);
  numeric::add_scaled(joined.values, 1e6, second.direction);
  VoiceSum afresh;
  afresh.add(domain.place(joined, joined), 1);
  CHECK(sum.score(test) == doctest::Approx(afresh.score(test)).epsilon(1e-3));
}

TEST_CASE("an empty or non-finite segment leaves a model untouched") {
  Population home(1, 0);
  Voice voice = home.voice_in(home.domain(), home.new_speaker());
  SpeakerVector model;
  model.add(voice, {1, true});
  const std::string before = graph::to_bytes(model);
  SUBCASE("empty") { voice.speech_s = 0; }
  SUBCASE("not finite") { voice.direction[3] = NAN; }
  CHECK_HAS(testing::error_of([&] { model.add(voice, {0.5}); }), "no speech");
  CHECK(graph::to_bytes(model) == before);
}

}  // namespace earmark::vectors
