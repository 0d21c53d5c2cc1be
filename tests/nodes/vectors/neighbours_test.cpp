#include <doctest/doctest.h>

#include <algorithm>

#include "graph/bytes.hpp"
#include "nodes/vectors/worst_case.hpp"
#include "tests/nodes/vectors/population.hpp"

namespace earmark::vectors {
namespace {

constexpr double one_voice = 0.22;

/// 2% is stated, and 300 trials give more than this once in a hundred times.
constexpr double most_standing_out = 0.04;

std::vector<KnownTrial> trials_in(Population& people, const Domain& domain, bool same_speaker) {
  std::vector<KnownTrial> trials;
  for (int trial = 0; trial < 300; ++trial) {
    const std::vector<float> speaker = people.new_speaker();
    SpeakerVector model;
    model.add(people.voice_in(domain, speaker), {1, true});
    const Comparison comparison =
        model.compare(people.voice_in(domain, same_speaker ? speaker : people.new_speaker()));
    trials.push_back({comparison, comparison.anchor_score, same_speaker});
  }
  return trials;
}

double share_of(const std::vector<KnownTrial>& trials, const auto& holds) {
  const auto count = std::ranges::count_if(trials, holds, &KnownTrial::comparison);
  return static_cast<double>(count) / static_cast<double>(trials.size());
}

bool has_neighbours(const Comparison& comparison) { return comparison.by_neighbours.has_value(); }

bool stands_out(const Comparison& comparison) {
  return comparison.by_neighbours &&
         comparison.by_neighbours->anchor > neighbour_options.high_score;
}

}  // namespace

TEST_CASE("neighbours bring strangers back to scale, whoever fills the audio") {
  Population home(1, 0);
  const Domain shipped = home.domain();
  Population away(2, 0.45F);
  CHECK(share_of(trials_in(away, shipped, false),
                 [](const Comparison& one) { return one.anchor_score > 3; }) > 0.5);

  std::vector<DomainExample> sample;
  std::size_t people = 30;
  SUBCASE("many voices") { away.add_speakers(sample, 30, 3); }
  SUBCASE("three voices fill 80%") {
    away.add_speakers(sample, 3, 36);
    away.add_speakers(sample, 27, 1);
  }
  SUBCASE("one voice fills 80%") {
    away.add_speakers(sample, 1, 116);
    away.add_speakers(sample, 29, 1);
  }
  SUBCASE("among other conditions") {
    away.add_speakers(sample, 30, 2);
    home.add_speakers(sample, 30, 2);
    Population(3, 0.45F).add_speakers(sample, 30, 2);
    people = 90;
  }
  const Domain met = graph::from_bytes<Domain>(graph::to_bytes(shipped.meeting(sample, one_voice)))
                         .for_met_voices();
  CHECK(met.people_met() >= people - people / 10);
  CHECK(met.people_met() <= 2 * people);
  CHECK(share_of(trials_in(away, met, false), stands_out) <= most_standing_out);
  CHECK(share_of(trials_in(away, met, true), stands_out) > 0.7);
}

TEST_CASE("a small cohort speaks for the people in it, and only a large one for outsiders") {
  Population away(2, 0.45F);
  const Domain shipped = Population(1, 0).domain();
  std::vector<DomainExample> sample;
  away.add_speakers(sample, 12, 2);
  const Domain few = shipped.meeting(sample, one_voice);
  CHECK(share_of(trials_in(away, few, false), has_neighbours) < 0.05);
  const auto& [embedding, texture] = sample.front();
  CHECK(few.place(embedding, texture).surroundings.value().neighbours.count > 0);
  away.add_speakers(sample, 60, 1);
  CHECK(share_of(trials_in(away, shipped.meeting(sample, one_voice), false), has_neighbours) == 1);
}

TEST_CASE("people from other conditions are nobody's neighbours") {
  Population home(1, 0);
  Population away(2, 0.6F);
  std::vector<DomainExample> sample;
  home.add_speakers(sample, 60, 1);
  away.add_speakers(sample, 3, 1);
  const Domain met = home.domain().meeting(sample, one_voice);
  CHECK(share_of(trials_in(home, met, false), has_neighbours) == 1);
  CHECK(share_of(trials_in(away, met, false), has_neighbours) == 0);
}

TEST_CASE("a full cohort stays bounded, takes in a new condition and keeps some of the old") {
  Population first(2, 0.45F);
  Population second(3, 0.45F);
  const Domain shipped = Population(1, 0).domain();
  Domain met = shipped;
  for (Population* people : {&first, &second}) {
    std::vector<DomainExample> sample;
    people->add_speakers(sample, 260, 1);
    met = met.meeting(sample, one_voice);
    CHECK(met.people_met() == neighbour_options.most_people);
  }
  for (Population* people : {&first, &second}) {
    CHECK(share_of(trials_in(*people, met, true), stands_out) > 0.7);
    CHECK(share_of(trials_in(*people, met, false), stands_out) <= most_standing_out);
  }
  CHECK(graph::to_bytes(met.forgetting()) == graph::to_bytes(shipped));
}

TEST_CASE("without neighbours, a score is worth what it would be in the worst condition") {
  Population home(1, 0);
  const Domain domain = home.domain();
  Population simulated(2, 0.6F);
  const std::vector<KnownTrial> plain = trials_in(home, domain, false);
  const WorstCase allow(plain, std::vector<DistortedTrials>{{trials_in(simulated, domain, false)}});
  const auto matches = [&](const Comparison& one) {
    return allow(one, {}).safe(one.anchor_score) > 3;
  };

  Population unseen(3, 0.5F);
  const std::vector<KnownTrial> strangers = trials_in(unseen, domain, false);
  CHECK(share_of(strangers, [](const Comparison& one) { return one.anchor_score > 3; }) > 0.5);
  CHECK(share_of(strangers, matches) <= 0.01);
  CHECK(share_of(trials_in(unseen, domain, true), matches) > 0.2);
  CHECK(share_of(trials_in(home, domain, true), matches) > 0.9);
}

TEST_CASE(
    "a distortion that textures do not show is allowed for as far as a voice has gone its way") {
  Population home(1, 0);
  const Domain domain = home.domain();
  const std::vector<KnownTrial> plain = trials_in(home, domain, false);
  DistortedTrials collapsed{plain, {1, 0}};
  for (KnownTrial& trial : collapsed.trials) trial.comparison.cosine += 0.6;
  const WorstCase allow(plain, std::vector<DistortedTrials>{{plain}, collapsed});
  const auto worth = [&](float gone) {
    const Comparison trial{.reliability = reliability(20), .cosine = 0.6};
    return allow(trial, {.cohort_scores = {gone, 1}}).worst_case_score;
  };
  CHECK(worth(0) > 5);
  CHECK(worth(1) < 1);
}

TEST_CASE("a model that its neighbours match is many people, and goes by them alone") {
  Population home(1, 0);
  const Domain shipped = home.domain();
  Population simulated(2, 0.3F);
  const WorstCase allow(trials_in(home, shipped, false),
                        std::vector<DistortedTrials>{{trials_in(simulated, shipped, false)}});
  const auto is_many = [&](const Comparison& one) { return allow(one, {}).is_many_people; };
  for (const float offset : {0.2F, 0.9F}) {
    Population away(3, offset, 10);
    std::vector<DomainExample> sample;
    away.add_speakers(sample, 40, 1);
    const auto strangers =
        trials_in(away, shipped.meeting(sample, one_voice).for_met_voices(), false);
    CHECK(share_of(strangers, is_many) == (offset > 0.5F ? 1 : 0));
    // The score that goes in is the training cohort's, which is far too high.
    CHECK(share_of(strangers, [&](Comparison one) {
            one.anchor_score = one.by_neighbours.value().anchor;
            return allow(one, {}).anchor_score > 4;
          }) <= 0.1);
  }
}

TEST_CASE("a model that has learnt strangers is too varied to be one person") {
  Population home(1, 0);
  const Domain domain = home.domain();
  const std::vector<float> speaker = home.new_speaker();
  const CentredEmbedding enrolment = home.voice_in(domain, speaker);
  SpeakerVector own;
  own.add(enrolment, {1, true});
  SpeakerVector mixed = own;
  for (int updates = 0; updates < 8;) {
    const CentredEmbedding stranger = home.voice_in(domain, home.new_speaker());
    if (mixed.compare(stranger).cosine < 0.08) continue;
    mixed.add(stranger, {0.9});
    own.add(home.voice_in(domain, speaker), {0.9});
    ++updates;
  }
  CHECK(mixed.compare(enrolment).is_many_people);
  CHECK(!own.compare(enrolment).is_many_people);
}

}  // namespace earmark::vectors
