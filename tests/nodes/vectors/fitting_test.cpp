#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "nodes/vectors/impostors.hpp"
#include "nodes/vectors/subspace.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::vectors {
namespace {

/// Impostors score N(drift x adaptation, 1), and targets 6 x reliability more.
std::vector<KnownTrial> normal_trials(double drift, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<KnownTrial> trials;
  for (int i = 0; i < 24000; ++i) {
    Comparison comparison{.adaptation = i % 4 / 4.0, .reliability = 0.3 + 0.1 * (i % 3)};
    const bool is_target = i % 5 == 0;
    const double score = std::normal_distribution()(random) + drift * comparison.adaptation +
                         (is_target ? 6 * comparison.reliability : 0);
    comparison.anchor_score = comparison.adapted_score = score;
    trials.push_back({comparison, score, is_target});
  }
  return trials;
}

}  // namespace

TEST_CASE("a subspace finds planted directions, and removes them") {
  std::mt19937_64 random(1);
  std::normal_distribution<float> normal;
  numeric::Matrix rows(500, 60);
  for (float& value : rows.values()) value = normal(random);
  for (std::size_t r = 0; r < rows.rows(); ++r) {
    rows(r, 7) *= 20;
    rows(r, 30) *= 10;
  }
  const Subspace subspace = principal_subspace(rows, 2);
  REQUIRE(subspace.directions.rows() == 2);
  CHECK(std::abs(subspace.directions.row(0)[7]) > 0.99);
  CHECK(std::abs(subspace.directions.row(1)[30]) > 0.99);
  std::vector<float> vector(60);
  vector[7] = vector[30] = vector[5] = 1;
  subspace.remove_from(vector);
  CHECK(std::abs(vector[7]) + std::abs(vector[30]) < 0.05);
  CHECK(vector[5] > 0.98);
}

TEST_CASE("a subspace has no more directions than its rows span") {
  numeric::Matrix rows(3, 10);
  CHECK(principal_subspace(rows, 5).directions.rows() == 0);
  rows(0, 1) = rows(1, 1) = rows(2, 4) = 1;
  CHECK(principal_subspace(rows, 5).directions.rows() == 2);
}

TEST_CASE("likelihood ratios are those of the distributions that the scores came from") {
  const LikelihoodRatio ratio(normal_trials(0));
  for (const double reliability : {0.0, 0.3, 0.5}) {
    const double gap = 6 * reliability;
    for (const double score : {1.0, 3.0}) {
      CHECK(std::abs(ratio(score, {.reliability = reliability}) - (gap * score - gap * gap / 2)) <
            0.3);
    }
  }
  CHECK(ratio(3, {.reliability = 0.9}) == ratio(3, {.reliability = 0.5}));
}

TEST_CASE("a key with targets and non-targets swapped is refused") {
  std::vector<KnownTrial> trials = normal_trials(0);
  for (KnownTrial& trial : trials) trial.is_target = !trial.is_target;
  CHECK_HAS(testing::error_of([&] { return LikelihoodRatio(trials); }), "check the key");
}

TEST_CASE("drift correction takes out the rise of adapted models' scores") {
  const DriftCorrection correct(normal_trials(2));
  CHECK(correct({2.5, 2.5, 0, 0.4}) == 2.5);
  CHECK(std::abs(correct({3.5, 3.5, 0.5, 0.4}) - 2.5) < 0.15);
}

TEST_CASE("an impostor's chance holds as models adapt, and on distorted audio") {
  ImpostorChance chance(normal_trials(2));
  const auto alarms = [&](const std::vector<KnownTrial>& trials, double adaptation, bool familiar) {
    double count = 0;
    double impostors = 0;
    for (const auto& [comparison, score, is_target] : trials) {
      if (is_target || comparison.adaptation != adaptation) continue;
      ++impostors;
      count += chance(score, comparison, familiar) <= 0.01 ? 1 : 0;
    }
    return count / impostors;
  };
  std::vector<KnownTrial> unseen = normal_trials(2, 2);
  CHECK(std::abs(alarms(unseen, 0, true) - 0.01) < 0.005);
  CHECK(std::abs(alarms(unseen, 0.75, true) - 0.01) < 0.005);

  for (KnownTrial& trial : unseen) trial.score = 1.5 * trial.score + 2;
  CHECK(alarms(unseen, 0, false) > 0.3);
  chance.allow_for(unseen);
  CHECK(alarms(unseen, 0, false) < 0.015);
  CHECK(alarms(unseen, 0, true) > 0.3);
}

}  // namespace earmark::vectors
