#include "nodes/scoring/metrics.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>

#include "tests/support/scratch.hpp"

namespace earmark::scoring {
namespace {

using Scores = std::vector<double>;

/// Rounding to 1 / `fineness` makes ties.
Scores tied_scores(std::size_t count, double mean, double fineness, std::mt19937& random) {
  std::normal_distribution<double> normal(mean);
  Scores scores(count);
  for (double& score : scores) score = std::round(normal(random) * fineness) / fineness;
  return scores;
}

double dcf_by_counting(const Scores& targets, const Scores& others, double threshold,
                       const Costs& costs) {
  const auto accepted = [&](const Scores& scores) {
    return 1.0 * std::ranges::count_if(scores, [&](double s) { return s >= threshold; }) /
           scores.size();
  };
  return costs.miss * costs.target_prior * (1 - accepted(targets)) +
         costs.false_alarm * (1 - costs.target_prior) * accepted(others);
}

bool has_compute_eer() { return std::system("command -v compute-eer > /dev/null") == 0; }

}  // namespace

TEST_CASE(
    "minDCF equals a brute-force search, with ties and failures, and its threshold gives it") {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    Scores targets = tied_scores(1 + random() % 30, round % 4, 1 + round % 5, random);
    Scores others = tied_scores(1 + random() % 90, 0, 1 + round % 5, random);
    if (round % 7 == 0) targets[0] = others[0] = -HUGE_VAL;
    const Costs costs = round % 2 == 0 ? Costs() : Costs{1, 1, 0.7};
    double least = dcf_by_counting(targets, others, HUGE_VAL, costs);
    for (const Scores* scores : {&targets, &others}) {
      for (const double score : *scores) {
        if (std::isinf(score)) continue;
        least = std::min(least, dcf_by_counting(targets, others, score, costs));
      }
    }
    const OperatingPoint best = Tradeoff(targets, others).min_dcf(costs);
    REQUIRE(std::abs(best.dcf - least) < 1e-12);
    REQUIRE(std::abs(dcf_by_counting(targets, others, best.threshold, costs) - least) < 1e-12);
  }
}

TEST_CASE("EER equals Kaldi's, with and without ties" * doctest::skip(!has_compute_eer())) {
  std::mt19937 random(4);
  const testing::Scratch scratch;
  for (int round = 0; round < 12; ++round) {
    const double fineness = std::pow(8, round % 4);
    const Scores targets = tied_scores(101 + 2 * round, 1 + round % 3, fineness, random);
    const Scores others = tied_scores(997, 0, fineness, random);
    std::string text;
    for (const double score : targets) text += fmt::format("{} target\n", score);
    for (const double score : others) text += fmt::format("{} nontarget\n", score);
    scratch.write("scores", text);
    const double kaldi_percent = std::stod(scratch.run("compute-eer scores").out);
    CHECK(std::abs(100 * Tradeoff(targets, others).eer() - kaldi_percent) < 0.006);
  }
}

TEST_CASE("the metrics of small cases worked by hand") {
  const Tradeoff apart(Scores{2, 3}, Scores{0, 1});
  CHECK(apart.eer() == 0);
  CHECK(apart.min_cllr() == 0);
  CHECK(apart.min_dcf().threshold == 1.5);
  // The middle two pool into a ratio of 1, which costs one bit for half of each class.
  const Tradeoff crossed(Scores{1, 3}, Scores{0, 2});
  CHECK(crossed.eer() == 0.5);
  CHECK(crossed.min_cllr() == doctest::Approx(0.5));
  CHECK(Tradeoff(Scores{1, 1}, Scores{1}).min_cllr() == doctest::Approx(1));
  CHECK(Tradeoff(Scores{-HUGE_VAL, 5, 6, 7}, Scores{0}).eer() == 0.25);
  CHECK(cllr(Scores{std::log(3)}, Scores{-std::log(3)}) == doctest::Approx(std::log2(4.0 / 3)));
  CHECK(cllr(Scores{-1000}, Scores{-1000}) == doctest::Approx(500 / std::log(2)));
  CHECK(Costs().bayes_threshold() == doctest::Approx(std::log(9.9)));
  CHECK_THROWS(Tradeoff(Scores{1}, Scores{}));
  CHECK_THROWS(Tradeoff(Scores{1}, Scores{NAN}));
}

TEST_CASE("true likelihood ratios have a Cllr just above minCllr") {
  std::mt19937 random(5);
  Scores targets = tied_scores(5000, 1, 1e6, random);
  Scores others = tied_scores(5000, -1, 1e6, random);
  for (Scores* scores : {&targets, &others}) {
    for (double& score : *scores) score *= 2;
  }
  const Tradeoff tradeoff(targets, others);
  CHECK(cllr(targets, others) > tradeoff.min_cllr());
  CHECK(cllr(targets, others) < tradeoff.min_cllr() + 0.01);
  CHECK(std::abs(tradeoff.eer() - 0.1587) < 0.012);
}

}  // namespace earmark::scoring
