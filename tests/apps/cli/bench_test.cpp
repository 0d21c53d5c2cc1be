#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

std::vector<nlohmann::json> bench_rows(const Scratch& scratch, const std::string& options,
                                       int status = 0) {
  const Outcome outcome = scratch.run("earmark bench --json " + options);
  INFO(outcome.err);
  REQUIRE(outcome.status == status);
  std::vector<nlohmann::json> rows;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) rows.push_back(nlohmann::json::parse(line));
  return rows;
}

}  // namespace

TEST_CASE("bench gives one hash at every thread count, and its simulation gives it too") {
  const Scratch scratch;
  const auto rows = bench_rows(
      scratch, "--minutes 3 --threads 1,3 --simulate 2 --adapt supervised --trace trace.json");
  REQUIRE(rows.size() == 3);
  CHECK(rows[1]["threads"] == 3);
  CHECK(rows[2]["simulated"] == true);
  CHECK(rows[0]["hash"] == rows[1]["hash"]);
  CHECK(rows[0]["hash"] == rows[2]["hash"]);
  CHECK(rows[0]["hash"] != bench_rows(scratch, "--minutes 3 --threads 1").at(0)["hash"]);
  CHECK(rows[0]["trials"] == 10);
  CHECK(rows[0]["peak_bytes"] > 0);
  CHECK(rows[1]["times_real_time"].get<double>() * rows[1]["wall_s"].get<double>() ==
        doctest::Approx(180));
  CHECK(rows[1]["speed_up"].get<double>() ==
        doctest::Approx(3 * rows[1]["efficiency"].get<double>()));
  for (const char* node : {"mfcc", "speaker", "adapt"}) CHECK(rows[0]["node_shares"][node] > 0);
  CHECK(rows[0]["serial_share"] > 0);
  CHECK(rows[0]["between_nodes_share"] > 0);
  CHECK(nlohmann::json::parse(scratch.read("trace.json")).size() > 60);
}

TEST_CASE("bench trains and calibrates a pipeline on the audio that it makes") {
  const Outcome outcome = Scratch().run(
      "earmark bench --pipeline afrl2006 --minutes 8 --threads 2 --adapt unsupervised " +
      miniature_settings("afrl2006"));
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.err, "Training on this audio first");
  CHECK_HAS(outcome.out, "8.0 minutes of audio in 16 segments, 6 models, 90 trials");
  CHECK_HAS(outcome.out, "\ntnorm ");
}

TEST_CASE("bench takes the start of the user's audio, or a trial list, past what fails") {
  const Scratch scratch;
  scratch.write("empty.wav", "");
  const std::string paths = " empty.wav " + (miniature() / "audio").string();
  const auto found = bench_rows(scratch, "--pipeline features --minutes 0.5" + paths, 3).at(0);
  CHECK(found["audio_s"].get<double>() == doctest::Approx(30).epsilon(0.04));
  CHECK(found["trials"] == 0);
  const auto listed = bench_rows(scratch, "--threads 2 " + miniature_lists("eval")).at(0);
  CHECK(listed["trials"] == 75);
  CHECK(listed["audio_s"] > 20 * 7);

  CHECK_HAS(scratch.run("earmark bench empty.wav").err, "found no audio");
  CHECK_HAS(scratch.run("earmark bench --threads 1,,2").err, "--threads is ''");
}

}  // namespace earmark::testing
