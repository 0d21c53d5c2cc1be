#include "apps/study/evaluation/evaluate.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "apps/study/evaluation/plots.hpp"

namespace earmark::evaluation {
namespace {

/// Each speaker has `copies` models with the very same scores; half the speakers are female.
KeyedRun made_run(std::uint32_t speakers, std::uint32_t copies, int trials_each) {
  KeyedRun run{.has_decisions = true};
  for (std::uint32_t model = 0; model < speakers * copies; ++model) {
    std::mt19937 random(model / copies);
    std::normal_distribution<double> normal;
    run.speakers.push_back(model / copies);
    run.genders.push_back(model / copies % 2 ? lists::Gender::male : lists::Gender::female);
    for (int i = 0; i < trials_each; ++i) {
      const bool is_target = i % 2 == 0;
      const double score = normal(random) + (is_target ? 1 : -1);
      run.trials.push_back({score, model, 0, is_target, score > 0});
    }
  }
  return run;
}

double interval_width(const Summary& summary, Metric metric) {
  const Interval interval = summary.intervals.value()[static_cast<std::size_t>(metric)];
  CHECK(interval.low < summary[metric]);
  CHECK(interval.high > summary[metric]);
  return interval.high - interval.low;
}

}  // namespace

TEST_CASE("intervals of independent trials have the binomial width, also when pooled and binned") {
  for (const std::uint32_t speakers : {100, 2000}) {
    const Summary all = evaluate("", made_run(speakers, 1, 40), {}, {}).all;
    const double binomial = 2 * 1.96 * std::sqrt(0.1587 * 0.8413 / all.targets);
    CHECK(std::abs(interval_width(all, Metric::miss_rate) / binomial - 1) < 0.2);
    CHECK(std::abs(interval_width(all, Metric::eer) / binomial - std::sqrt(0.5)) < 0.2);
    CHECK(interval_width(all, Metric::min_dcf) > 0);
  }
}

TEST_CASE("copies of a speaker's model narrow the interval only when models are resampled") {
  const auto width = [](std::uint32_t copies, Resampling resampling) {
    return interval_width(evaluate("", made_run(40, copies, 40), {}, resampling).all, Metric::cllr);
  };
  CHECK(width(4, {}) == doctest::Approx(width(1, {})));
  CHECK(width(4, {.by_speaker = false}) < 0.65 * width(4, {}));
  CHECK(width(1, {}) == width(1, {}));
  CHECK(width(1, {}) != width(1, {.seed = 2}));
  CHECK_FALSE(evaluate("", made_run(4, 9, 40), {}, {}).all.intervals);
}

TEST_CASE("updates are counted in each model's order, and speakers are inferred") {
  const KeyedRun run = key_scores(
      lists::parse_scores({"s",
                           "model,segment,score,decision,weight\n"
                           "m1,t1,3,match,1\nm2,i1,0,no-match,0\nm1,i1,2,match,0.25\n"
                           "m1,t2,1,unsure,0\nm2,t1,,failed,0\nm3,i1,1,no-match,0\n"}),
      lists::parse_key({"k", "m1 t1 tgt\nm1 t2 tgt\nm2 t1 tgt\nm1 i1 imp\nm2 i1 imp\nm3 i1 imp"}));
  CHECK(run.speakers == std::vector<std::uint32_t>{0, 0, 2});
  const Evaluation result = evaluate("", run, {}, {});
  CHECK(result.run.failed == 1);
  CHECK(result.all[Metric::actual_dcf] == doctest::Approx(0.1 * 2 / 3 + 0.99 / 3));
  CHECK(result.all[Metric::bayes_dcf] == doctest::Approx(0.1 * 2 / 3));
  const UpdateCounts& counts = result.updates.value();
  CHECK(counts.missed_rate() == doctest::Approx(2.0 / 3));
  CHECK(counts.false_rate() == doctest::Approx(1.0 / 3));
  CHECK(counts.models_by_false_updates == std::array<std::size_t, 4>{2, 1, 0, 0});
  CHECK(counts.impostor_weight_share == doctest::Approx(0.2));
  REQUIRE(counts.drift.size() == 3);
  CHECK(counts.drift[0].nontargets.mean == 0.5);
  CHECK(counts.drift[1].nontargets.mean == 2);
  CHECK(counts.drift[2].targets.mean == 1);
}

TEST_CASE("plots stay small however many trials there are") {
  const std::vector evaluations{evaluate("many", made_run(100, 1, 2000), {}, {.replicates = 0})};
  CHECK(evaluations[0].by_gender.at(1).second.targets == 50000);
  const auto plots = plots_of(evaluations);
  REQUIRE(plots.size() == 2);
  for (const Plot& plot : plots) CHECK(plot.svg.size() < 12000);
  CHECK(probit(0.975) == doctest::Approx(1.959964));
}

}  // namespace earmark::evaluation
