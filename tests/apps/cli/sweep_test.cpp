#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "nodes/lists/jobs.hpp"
#include "nodes/scoring/metrics.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

std::string sweep_inputs() {
  return fmt::format("--system {} {} --key {} --quiet", miniature_system("afrl2006"),
                     miniature_lists("eval"), (miniature() / "eval/trials.key").string());
}

/// The number after each `"name":`.
std::vector<double> figures_named(const Outcome& outcome, const std::string& name) {
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  const std::string key = '"' + name + "\":";
  std::vector<double> figures;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    figures.push_back(std::stod(line.substr(line.find(key) + key.size())));
  }
  return figures;
}

Outcome score_and_eval(const Scratch& scratch, const std::string& options) {
  return scratch.run(fmt::format("earmark score {} {} | earmark eval - --key {} --json",
                                 sweep_inputs(), options,
                                 (miniature() / "eval/trials.key").string()));
}

std::size_t occurrences_in(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("a sweep's rows equal score and eval, and each segment is prepared once") {
  const Scratch scratch;
  const Outcome swept = scratch.run("earmark sweep " + sweep_inputs() +
                                    " --adapt unsupervised --vary accept.threshold=0,50 --vary "
                                    "adapt.clamp=[0.1,0.2],[0.9,1] --json --trace trace.json");
  const Outcome second = score_and_eval(
      scratch, "--adapt unsupervised --set accept.threshold=0 --set adapt.clamp=[0.9,1]");
  for (const char* name : {"min_dcf", "eer", "missed_adaptation_rate", "false_adaptation_rate"}) {
    CHECK(figures_named(swept, name).at(1) == figures_named(second, name).at(0));
  }
  CHECK_HAS(swept.out, R"({"accept.threshold":"50","adapt.clamp":"[0.1,0.2]","min_dcf")");
  CHECK(figures_named(swept, "false_adaptation_rate").at(1) > 0);
  CHECK(figures_named(swept, "missed_adaptation_rate").at(3) == 1);
  CHECK(occurrences_in(scratch.read("trace.json"), "\"mfcc\"") == 20);
}

TEST_CASE("a sweep's seeds are score's shuffles") {
  const Scratch scratch;
  const std::string options = " --adapt unsupervised --set accept.threshold=0";
  const auto rate = [&](int seed) {
    const Outcome run = score_and_eval(scratch, fmt::format("{} --shuffle {}", options, seed));
    return figures_named(run, "false_adaptation_rate").at(0);
  };
  const double first = rate(1);
  const double second = rate(2);
  const std::string command = "earmark sweep --seeds 2 " + sweep_inputs() + options;
  const Outcome swept = scratch.run(command + " --json");
  CHECK(figures_named(swept, "false_adaptation_rate").at(0) ==
        doctest::Approx((first + second) / 2));
  CHECK(figures_named(swept, "false_adaptation_rate_sd").at(0) ==
        doctest::Approx(std::abs(first - second) / std::sqrt(2)));
  CHECK(scratch.run(command).out.starts_with("min_dcf\tmin_dcf_sd\teer\teer_sd\t"));
}

TEST_CASE("an offline step equals a supervised run of the update and then the second half") {
  const Scratch scratch;
  const std::filesystem::path lists = miniature() / "eval";
  auto trials = lists::load_trial_job(
      {lists / "1call.trn", lists / "trials.ndx", lists / "trials.key", {miniature() / "audio"}});
  shuffle_trials(trials, 1);
  std::map<graph::ModelId, std::vector<std::size_t>> by_model;
  for (std::size_t i = 0; i < trials.job.trials.size(); ++i) {
    by_model[trials.job.trials[i].model].push_back(i);
  }
  const auto is_target = [&](std::size_t i) { return trials.job.trials[i].is_target == true; };
  std::string list;
  std::vector<int> kinds;  // Of each row: 0 and 1 for non-target and target tests, 2 for updates.
  const auto add = [&](std::size_t i, int kind) {
    list += fmt::format("{} {} {} {}target\n", trials.trial_name(i).model,
                        name_of(trials.trial_name(i).gender), trials.trial_name(i).segment,
                        kind == 2 ? "" : "non");
    kinds.push_back(kind);
  };
  for (const auto& [model, own] : by_model) {
    const auto update = std::ranges::find_if(own, is_target);
    if (update - own.begin() >= 7) continue;
    add(*update, 2);
    for (std::size_t i = 7; i < 15; ++i) add(own[i], is_target(own[i]));
  }
  scratch.write("by-hand", list);
  const Outcome by_hand = scratch.run(fmt::format(
      "earmark score --system {} --enroll {} --audio {} --trials by-hand --adapt supervised",
      miniature_system("afrl2006"), (lists / "1call.trn").string(),
      (miniature() / "audio").string()));
  const std::vector<double> scores = lists::parse_scores({"scores", by_hand.out}).scores;
  std::array<double, 3> means{};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    means.at(kinds[i]) += scores.at(i) / std::ranges::count(kinds, kinds[i]);
  }

  const std::string command = "earmark sweep --updates 1 --seeds 1 --json " + sweep_inputs();
  const Outcome oracle = scratch.run(command + " --offline oracle");
  CHECK(figures_named(oracle, "updates") == std::vector<double>{0, 1});
  CHECK(figures_named(oracle, "models") == std::vector<double>(2, std::ranges::count(kinds, 2)));
  CHECK(figures_named(oracle, "nontarget_score").at(1) == doctest::Approx(means[0]));
  CHECK(figures_named(oracle, "target_score").at(1) == doctest::Approx(means[1]));
  const auto poisoned =
      figures_named(scratch.run(command + " --offline impostors"), "target_score");
  CHECK(poisoned.at(1) < poisoned.at(0));
}

TEST_CASE("a sweep checks every setting first, and reports a missing file once") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& options) {
    const Outcome outcome = scratch.run("earmark sweep " + sweep_inputs() + " " + options);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    return outcome.err;
  };
  CHECK_HAS(refusal("--vary adapt.relevance=8,-1"), "adapt.relevance=-1");
  CHECK_HAS(refusal("--vary mfcc.cepstra=19,12"), "earmark train");
  CHECK_HAS(refusal("--offline oracle"), "no model has 4 target trials");
  CHECK_HAS(refusal("--offline oracle --adapt supervised"), "leave out --adapt");

  scratch.write("pairs", "june12 june13 target\njune12 lost target\njune12 carlo13 nontarget\n");
  const Outcome outcome = scratch.run(
      fmt::format("earmark sweep --system {} --audio {} --trials pairs --seeds 2 --json --quiet",
                  miniature_system("afrl2006"), (miniature() / "audio").string()));
  CHECK(outcome.status == 3);
  CHECK_HAS(outcome.out, R"("min_dcf":0.05,)");
  CHECK_HAS(outcome.err, "1 input failed");
}

}  // namespace earmark::testing
