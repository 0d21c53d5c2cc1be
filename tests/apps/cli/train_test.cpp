#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/locations.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

Outcome train_miniature(const Scratch& scratch, const std::string& pipeline,
                        const std::string& options) {
  return scratch.run(fmt::format("earmark train --pipeline {} {} --audio {} {}", pipeline,
                                 miniature_settings(pipeline), miniature().path().string(),
                                 options));
}

}  // namespace

TEST_CASE("training gives the same system on any threads and memory") {
  const Scratch scratch;
  scratch.write("list.tsv", miniature().read("background.tsv"));
  for (const std::string pipeline : {"afrl2006", "default"}) {
    CHECK(train_miniature(scratch, pipeline, "--list list.tsv --out a --threads 1").status == 0);
    train_miniature(scratch, pipeline, "--list list.tsv --out b --threads 5 --memory 100K");
    CHECK(scratch.run("cmp a b").status == 0);
  }
}

TEST_CASE("a list without lines or genders trains, and says what that costs") {
  const Scratch scratch;
  scratch.write("list.tsv", miniature().run("cut -f1,2 background.tsv").out + "gone.wav\tivr\n");
  const Outcome outcome = train_miniature(scratch, "afrl2006", "--list list.tsv --out system");
  CHECK(outcome.status == 3);
  for (const char* part : {"line", "gender", "gone.wav", "1 input failed"}) {
    CHECK_HAS(outcome.err, part);
  }
  const std::string score = "earmark score --system system " + miniature_lists("eval");
  CHECK(scratch.run(score).status == 0);
  CHECK_HAS(scratch.run(score + " --adapt unsupervised").err, "earmark calibrate");
}

TEST_CASE("a UBM too large for its speech says how much it needs") {
  const Scratch scratch;
  scratch.write("list.tsv", miniature().read("background.tsv"));
  const Outcome outcome =
      train_miniature(scratch, "afrl2006", "--list list.tsv --out system --set ubm.gaussians=8192");
  CHECK(outcome.status == 2);
  CHECK_HAS(outcome.err, "8192");
  CHECK(!exists(scratch / "system"));
}

TEST_CASE("a default system can be trained, calibrated and refitted on one's own audio") {
  const Scratch scratch;
  const std::string audio = miniature() / "audio";
  const std::string calibrate = "earmark calibrate --system " + miniature_system("default");
  CHECK(scratch
            .run("earmark score --system " + miniature_system("default") + " " +
                 miniature_lists("eval"))
            .status == 0);
  const Outcome few =
      scratch.run(calibrate + " --out few --unlabelled " + audio + "/june[0-4].wav");
  CHECK(few.status == 2);
  CHECK_HAS(few.err, "of the 12 recordings that it takes");
}

TEST_CASE("a system that holds the user's voices stays private through another calibration") {
  const Outcome outcome = Scratch().run(fmt::format(
      "umask 022; earmark calibrate --system {0} {1} --key {2}/dev/trials.key --out again --set "
      "allowed.conditions=1 && stat -c %a {0} again",
      miniature_fitted_starter(), miniature_lists("dev"), miniature().path().string()));
  CHECK(outcome.out == "600\n600\n");
}

TEST_CASE("the shipped pipelines check, and the node reference is current") {
  const Scratch scratch;
  for (const std::string name : {"default", "afrl2006", "limsi2004"}) {
    CHECK_HAS(scratch.run("earmark pipeline list").out, name);
    const Outcome checked =
        scratch.run("earmark pipeline show " + name + " > p.toml && earmark pipeline check p.toml");
    CHECK(checked.status == 0);
    CHECK(checked.out == scratch.run("earmark pipeline check " + name).out);
  }
  INFO("to bring it up to date: earmark pipeline nodes > docs/nodes.md");
  CHECK(scratch.run("earmark pipeline nodes | diff - " + (source_dir() / "docs/nodes.md").string())
            .out == "");
}

}  // namespace earmark::testing
