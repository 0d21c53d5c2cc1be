#include <doctest/doctest.h>

#include "nodes/audio/load.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

Outcome simulate_rows(const Scratch& scratch, const std::string& rows, const std::string& options) {
  scratch.write("list.tsv", "path\tcall\tline\n" + rows);
  return scratch.run("earmark simulate --list list.tsv --audio " +
                     (miniature() / "audio").string() + " " + options);
}

std::vector<float> samples_at(const std::filesystem::path& file) {
  return audio::load({.path = file}, 8000).samples;
}

}  // namespace

TEST_CASE("simulate joins a call's rows, and its lines depend on the seed alone") {
  const Scratch scratch;
  const std::string rows =
      "june0\tplain\tnone\njune0\tnoisy\tcarbon\njune1\tplain\tnone\ncarlo0\nlost\tgone\n";
  const Outcome outcome = simulate_rows(scratch, rows, "--out a --threads 1");
  CHECK(outcome.status == 3);
  CHECK_HAS(outcome.err, "call gone");
  CHECK_HAS(outcome.out, "path\tline\na/plain.wav\tnone\na/noisy.wav\tcarbon\na/carlo0.wav\t");
  CHECK(outcome.out.find("gone") == std::string::npos);

  std::vector<float> joined = samples_at(miniature() / "audio/june0.wav");
  CHECK(samples_at(scratch / "a/noisy.wav").size() == joined.size());
  CHECK(samples_at(scratch / "a/noisy.wav") != joined);
  const std::vector<float> second = samples_at(miniature() / "audio/june1.wav");
  joined.insert(joined.end(), second.begin(), second.end());
  CHECK(samples_at(scratch / "a/plain.wav") == joined);

  simulate_rows(scratch, rows, "--out b --threads 3");
  simulate_rows(scratch, rows, "--out c --seed 2");
  CHECK(scratch.run("diff -r a b").status == 0);
  CHECK(scratch.run("cmp a/noisy.wav c/noisy.wav").status == 1);
}

TEST_CASE("simulate refuses a list that would lose or misplace a recording") {
  const Scratch scratch;
  const auto refusal = [&](const std::string& rows) {
    const Outcome outcome = simulate_rows(scratch, rows, "--out .");
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  CHECK_HAS(refusal("june0\tsub/call\n"), "list.tsv:2: the call 'sub/call' cannot name a file");
  CHECK_HAS(refusal("june0\tx\ttin-can\n"), "'tin-can' is not a kind of line");
  CHECK_HAS(refusal("june0\tx\tcarbon\njune1\tx\troom\n"), "a call has one line");
  CHECK_HAS(refusal("june0\njune0\n"), "an earlier row is also named 'june0'");
  copy_file(miniature() / "audio/june0.wav", scratch / "own.wav");
  CHECK_HAS(refusal("own.wav\n"), "is one of the list's recordings");
}

}  // namespace earmark::testing
