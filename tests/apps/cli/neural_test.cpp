#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/locations.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

/// A folder with the miniature corpus's calls, and a system with a tiny network as `tiny.system`.
struct WithTinySystem : Scratch {
  WithTinySystem() {
    REQUIRE(run(fmt::format("cp -r {}/audio . && cp {} tiny.system", miniature().path().string(),
                            miniature_system("neural")))
                .status == 0);
  }
  Outcome ok(const std::string& command) const {
    Outcome outcome = run(command);
    INFO(command, "\n", outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
  }
};

std::string with_networks(const std::string& commands) {
  return fmt::format("export EARMARK_MODELS='{}/models'; {}", reference_dir().string(), commands);
}

}  // namespace

TEST_CASE_FIXTURE(WithTinySystem, "a user's own network makes a system that scores alike always") {
  const std::string score = "earmark score --system tiny.system " + miniature_lists("eval");
  const std::string scores = ok(score + " --threads 1 | tee scores.tsv").out;
  CHECK(ok(score + " --threads 3").out == scores);
  const std::string eer = ok(fmt::format("earmark eval scores.tsv --key {}/eval/trials.key --json "
                                         "| grep -o '\"eer\": *[0-9][0-9.]*' | cut -d: -f2",
                                         miniature().path().string()))
                              .out;
  CHECK(std::stod(eer) < 0.25);
}

TEST_CASE_FIXTURE(WithTinySystem, "embeddings are written for NumPy and for Kaldi") {
  ok("earmark run --system tiny.system audio/june0.wav --node embedding --out one.npy && "
     "earmark run --system tiny.system audio/june[01].wav --node embedding --out both.ark && "
     "earmark run default audio/june0.wav --node voice --format npy --out voices");
  CHECK(ok("/usr/bin/python3 -c 'import numpy as np\n"
           "for v in map(np.load, (\"one.npy\", \"voices/june0.npy\")): "
           "print(v.shape, round(float(v @ v), 3))'")
            .out == "(24,) 1.0\n(9216,) 1.0\n");
  const std::string header("june0 \0BFV \4\x18\0\0\0", 16);
  CHECK(read("both.ark").starts_with(header + read("one.npy").substr(128) + "june1 "));
  CHECK_HAS(read("both.scp"), "both.ark:6\n");
}

TEST_CASE_FIXTURE(WithTinySystem, "without the networks, the starter is used and neural says why") {
  CHECK_HAS(ok("earmark enroll june audio/june0.wav").err, "'earmark models get'");
  for (const std::string& command :
       {"score --system neural " + miniature_lists("eval"), std::string("speakers use neural"),
        std::string("enroll carlo audio/carlo0.wav --system neural --db other.db")}) {
    const Outcome outcome = run("earmark " + command);
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.err, ".onnx is missing; run 'earmark models get'");
  }
  CHECK_FALSE(exists(path() / "other.db"));
  ok("earmark verify june audio/june0.wav");
}

TEST_CASE_FIXTURE(WithTinySystem, "a database moves to another system whole, or not at all") {
  const std::string enrol =
      "earmark enroll june audio/june0.wav calls.tar $to && "
      "earmark enroll carlo audio/carlo0.wav --start 1 --end 6 $to";
  ok("tar cf calls.tar audio/june[12].wav && " + enrol);
  ok("to='--system tiny.system --db direct.db'; " + enrol);
  ok("cp earmark.db before.db && mv audio/carlo0.wav kept.wav");
  const std::string history = ok("earmark speakers history june").out;

  const auto check_refused = [&](const char* cause) {
    const Outcome outcome = run("earmark speakers use tiny.system");
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.err, cause);
    CHECK(read("earmark.db") == read("before.db"));
  };
  check_refused("carlo0.wav: it can no longer be read");
  ok("cp audio/carlo1.wav audio/carlo0.wav");
  check_refused("carlo0.wav: it has changed since");

  CHECK_HAS(ok("mv kept.wav audio/carlo0.wav && earmark speakers use tiny.system").err,
            "4 recordings");
  CHECK(ok("earmark speakers history june").out == history);
  for (const std::string name : {"june", "carlo"}) {
    const std::string verify = "earmark verify " + name + " audio/june5.wav audio/carlo5.wav";
    CHECK(run(verify).out == run(verify + " --db direct.db").out);
  }
}

TEST_CASE_FIXTURE(WithTinySystem, "reviews outlast a change of system, and their audio too") {
  ok("earmark enroll june audio/june[0-2].wav && earmark scan audio/june[45].wav");
  ok("earmark speakers confirm june $(earmark speakers matches | grep june4 | cut -f1) && "
     "earmark speakers reject june $(earmark speakers matches | grep june5 | cut -f1)");
  CHECK_HAS(ok("rm audio/june4.wav && earmark speakers use tiny.system").err,
            "june4.wav: it can no longer be read");
  CHECK(ok("earmark speakers history june --all | cut -f2 | tail -2").out ==
        "confirmed\nrejected\n");
  const std::string hits = ok("earmark scan audio/june[56].wav --false-alarm-rate 1").out;
  CHECK_HAS(hits, "june6.wav");
  CHECK(hits.find("june5.wav") == std::string::npos);
}

TEST_CASE_FIXTURE(WithTinySystem, "with the networks, a new database is neural, at any rate" *
                                      doctest::skip(!has_reference_dir())) {
  CHECK_HAS(ok(with_networks("earmark enroll june audio/june[01].wav")).err, "the neural system");
  ok("for name in june5 allison5; do sox audio/$name.wav -r 48000 $name-48k.wav gain -3; done");
  for (const std::string file : {"audio/june5.wav", "june5-48k.wav"}) {
    ok(with_networks("earmark verify june " + file));
  }
  for (const std::string file : {"audio/allison5.wav", "allison5-48k.wav"}) {
    CHECK(run(with_networks("earmark verify june " + file)).status == 1);
  }
  const std::string score = "earmark score " + miniature_lists("eval");
  CHECK(ok(with_networks(score)).out == ok(score + " --system starter").out);
}

}  // namespace earmark::testing
