#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "graph/flow.hpp"
#include "tests/graph/meter_nodes.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::testing {
namespace {

using graph::Feedback;
using Gaps = std::vector<std::optional<double>>;

/// The meter pipeline as one would write it without the engine.
Gaps plain_loop(const graph::Job& job, Feedback feedback) {
  const auto read = [&](graph::SegmentId id) {
    const auto text = std::any_cast<std::string>(job.segments[index(id)].source);
    return text == "smudged" ? NAN : std::stod(text) - 10;
  };
  std::vector<double> levels;
  for (const graph::Model& model : job.models) {
    double sum = 0;
    for (const auto segment : model.enrolment) sum += read(segment);
    levels.push_back(sum / static_cast<double>(model.enrolment.size()));
  }
  Gaps gaps;
  for (const graph::Trial& trial : job.trials) {
    double& level = levels[index(trial.model)];
    const double gap = read(trial.segment) - level;
    gaps.push_back(std::isnan(gap) ? std::nullopt : std::optional(gap));
    if (feedback == Feedback::gated && std::abs(gap) <= 30) level += 0.5 * gap;
    if (feedback == Feedback::oracle && gaps.back() && *trial.is_target) level += gap;
  }
  return gaps;
}

Gaps run_gaps(const graph::Job& job, const graph::RunOptions& options, int threads = 2,
              const graph::Resources& resources = {}) {
  static const graph::System system = meter_system();
  readings_parsed() = 0;
  Gaps gaps;
  graph::with_threads(threads, [&] {
    const graph::Results results = graph::run(system, job, options, resources);
    for (std::size_t i = 0; i < job.trials.size(); ++i) {
      gaps.push_back(results.failures[i] ? std::nullopt : std::optional(results.row(i)[0]));
    }
  });
  return gaps;
}

}  // namespace

TEST_CASE("random lists give a plain loop's results at any thread count and memory budget") {
  for (std::uint64_t seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    const graph::Job job = random_meter_job(seed, 1 + seed * 7 % 60, 1 + seed % 11, seed * 9);
    const auto feedback = static_cast<Feedback>(seed / 3 % 3);
    const graph::Resources resources{.memory_bytes = seed % 2 == 0 ? 1U << 20 : 100};
    CHECK(run_gaps(job, {feedback}, std::array{1, 2, 16}[seed % 3], resources) ==
          plain_loop(job, feedback));
  }
}

TEST_CASE("each segment is prepared once, however many trials use it") {
  const graph::Job job = random_meter_job(1, 30, 20, 2000);
  run_gaps(job, {Feedback::gated}, 4, {.memory_bytes = 0});
  CHECK(readings_parsed() == 30);
}

TEST_CASE("a model's results depend on neither its later trials nor other models") {
  const graph::Job whole = random_meter_job(2, 15, 5, 200);
  const Gaps all = run_gaps(whole, {Feedback::gated});
  graph::Job part = whole;
  part.trials.clear();
  Gaps expected;
  for (std::size_t i = 0; i < 100; ++i) {
    if (index(whole.trials[i].model) != 3) continue;
    part.trials.push_back(whole.trials[i]);
    expected.push_back(all[i]);
  }
  REQUIRE(expected.size() > 10);
  CHECK(run_gaps(part, {Feedback::gated}) == expected);
}

TEST_CASE("a failure is reported once, and its trials carry the cause") {
  using graph::ModelId, graph::SegmentId;
  const graph::Job job{{reading("12"), reading("smudged"), reading("inf"), reading("15?")},
                       {{"a", {}, {SegmentId{0}}}, {"b", {}, {SegmentId{1}}}, {"c"}},
                       {{ModelId{0}, SegmentId{1}},
                        {ModelId{0}, SegmentId{2}},
                        {ModelId{0}, SegmentId{3}},
                        {ModelId{1}, SegmentId{0}},
                        {ModelId{2}, SegmentId{0}}}};
  Listener listener;
  const auto results = graph::run(meter_system(), job, {Feedback::gated}, {.observer = &listener});
  REQUIRE(results.failed_count() == 4);
  CHECK(*results.failures[0] == "reading smudged: cannot be read");
  CHECK_HAS(*results.failures[1], "node 'gap' gave no finite number");
  CHECK(results.row(2)[0] == 3);
  CHECK(*results.failures[3] == "reading smudged: cannot be read");
  CHECK(*results.failures[4] == "model c: it has no enrolment segments");
  CHECK(listener.failures.size() == 3);
  CHECK(listener.notes == std::vector<std::string>{"reading 15?: is an estimate"});
}

TEST_CASE("a run can go on from the models that another left") {
  graph::Job job = random_meter_job(3, 12, 4, 100);
  const Gaps all = plain_loop(job, Feedback::gated);
  const std::vector<graph::Trial> rest(job.trials.begin() + 50, job.trials.end());
  job.trials.resize(50);
  const auto first = graph::run(meter_system(), job, {Feedback::gated, true});
  for (std::size_t i = 0; i < job.models.size(); ++i) job.models[i].state = first.models[i];
  job.trials = rest;
  CHECK(run_gaps(job, {Feedback::gated}) == Gaps(all.begin() + 50, all.end()));
}

TEST_CASE("the caller hears each row that did not fail") {
  const graph::Job job = random_meter_job(4, 40, 4, 300);
  Gaps heard(job.trials.size());
  graph::RunOptions options{Feedback::gated};
  options.on_row = [&](std::size_t trial, std::span<const double> row) { heard[trial] = row[0]; };
  run_gaps(job, options);
  CHECK(heard == plain_loop(job, Feedback::gated));
  CHECK(std::ranges::find(heard, std::optional<double>()) != heard.end());
}

TEST_CASE("a work folder spares finished work, and only that") {
  const Scratch scratch;
  Listener listener;
  graph::WorkFolder work(scratch / "work", "build 1", listener);
  const graph::Resources resources{.cache = &work};
  graph::Job job = random_meter_job(5, 10, 3, 200);
  CHECK(run_gaps(job, {Feedback::gated}, 2, resources) == plain_loop(job, Feedback::gated));
  CHECK(readings_parsed() == 10);

  SUBCASE("another mode reuses the segments") {
    CHECK(run_gaps(job, {Feedback::oracle}, 2, resources) == plain_loop(job, Feedback::oracle));
    CHECK(readings_parsed() == 0);
  }
  SUBCASE("finished models need no segments") {
    remove_all(scratch / "work/segments");
    CHECK(run_gaps(job, {Feedback::gated}, 2, resources) == plain_loop(job, Feedback::gated));
    CHECK(readings_parsed() == 0);
  }
  SUBCASE("changed input is done again") {
    job.segments[4] = reading("77");
    CHECK(run_gaps(job, {Feedback::gated}, 2, resources) == plain_loop(job, Feedback::gated));
    CHECK(readings_parsed() == 1);
  }
  SUBCASE("a trial option reuses the segments, and a segment option does not") {
    for (const auto& [setting, parsed] :
         {std::pair{"normal.limit=5", 0}, std::pair{"centred.negate=true", 10}}) {
      const graph::System changed = meter_system({setting});
      readings_parsed() = 0;
      const auto results = graph::run(changed, job, {Feedback::gated}, resources);
      CHECK(readings_parsed() == parsed);
      CHECK(results.values == graph::run(changed, job, {Feedback::gated}).values);
    }
  }
  SUBCASE("damaged entries are reported and done again") {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch / "work")) {
      if (entry.is_regular_file() && entry.path().filename() != "earmark-work") {
        resize_file(entry.path(), entry.file_size() - 1);
      }
    }
    CHECK(run_gaps(job, {Feedback::gated}, 2, resources) == plain_loop(job, Feedback::gated));
    CHECK(listener.notes.size() == 13);
  }
  SUBCASE("another build, a newer format and a damaged manifest are refused") {
    const auto open = [&] { graph::WorkFolder(scratch / "work", "build 2", listener); };
    CHECK_HAS(error_of(open), "was made by build 1, and this is build 2");
    scratch.write("work/earmark-work", "earmark work folder 2\n");
    CHECK_HAS(error_of(open), "use a newer earmark");
    scratch.write("work/earmark-work", "earmark work folder 1\nbu");
    CHECK_HAS(error_of(open), "is damaged");
  }
}

TEST_CASE("a store that cannot spill ends the run, and does not fail trials") {
  const graph::Job job = random_meter_job(6, 10, 3, 20);
  CHECK_HAS(error_of([&] {
              run_gaps(job, {}, 2, {0, "/no/such/folder"});
            }),
            "cannot keep temporary data in /no/such/folder");
}

}  // namespace earmark::testing
