#include <doctest/doctest.h>
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

/// `earmark score` on the miniature eval lists, from a copy that a test may change.
struct ScoringRun {
  explicit ScoringRun(const std::string& pipeline)
      : system(pipeline == "default" ? miniature_fitted_starter() : miniature_system(pipeline)) {
    scratch.run(fmt::format("cp -r {0}/eval/* {0}/audio .", miniature().path().string()));
  }

  Outcome operator()(const std::string& options, const std::string& trials = "trials.ndx") const {
    return scratch.run(
        fmt::format("earmark score --system {} --enroll 1call.trn --trials {} --audio audio {}",
                    system, trials, options));
  }

  std::string system;
  Scratch scratch;
};

}  // namespace

TEST_CASE("each pipeline tells Debian's voices apart, the same on any threads and memory") {
  for (const std::string pipeline : {"afrl2006", "limsi2004", "default"}) {
    CAPTURE(pipeline);
    const ScoringRun score(pipeline);
    const Outcome adapted = score("--adapt unsupervised --threads 1");
    REQUIRE(adapted.status == 0);
    CHECK(score("--adapt unsupervised --threads 2 --memory 0").out == adapted.out);
    CHECK(score("--adapt unsupervised --threads 16 --key trials.key").out == adapted.out);

    score.scratch.write("unsupervised.tsv", adapted.out);
    score("--out off.tsv");
    score("--adapt supervised --key trials.key --out supervised.tsv");
    for (const std::string mode : {"off", "unsupervised", "supervised"}) {
      const auto figures = nlohmann::json::parse(
          score.scratch.run("earmark eval --json --key trials.key " + mode + ".tsv").out);
      CHECK(figures["eer"].get<double>() < 0.1);
    }
    for (const std::string mode : {"unsupervised", "supervised"}) {
      CHECK(score.scratch.run("cut -f4 " + mode + ".tsv").out !=
            score.scratch.run("cut -f4 off.tsv").out);
    }
  }
}

TEST_CASE("a model's scores depend on neither its later trials nor other models") {
  for (const std::string pipeline : {"afrl2006", "default"}) {
    const ScoringRun score(pipeline);
    score("--adapt unsupervised --out all.tsv");
    score.scratch.run("grep ^june trials.ndx | head -9 > some.ndx");
    score("--adapt unsupervised --out some.tsv", "some.ndx");
    const std::string expected = score.scratch.run("grep ^june all.tsv | head -9").out;
    CHECK_HAS(expected, "june14");
    CHECK(score.scratch.run("tail -n+2 some.tsv").out == expected);
  }
}

TEST_CASE("bad files and unknown names fail their own trials, and no others") {
  const ScoringRun score("afrl2006");
  score.scratch.run(
      "rm audio/june13.wav; echo noise > audio/carlo14.wav;"
      "grep -v 'june13\\|carlo14' trials.ndx > good.ndx; sed -i '7i nobody f ivr13 a' trials.ndx");
  const Outcome outcome = score("--adapt unsupervised --out all.tsv");
  CHECK(outcome.status == 3);
  for (const char* part : {"trials.ndx:7", "june13", "carlo14.wav", "11 of 76 trials"}) {
    CHECK_HAS(outcome.err, part);
  }
  CHECK(score.scratch.run("grep -c failed all.tsv").out == "11\n");
  CHECK(score.scratch.run("grep -v failed all.tsv").out ==
        score("--adapt unsupervised", "good.ndx").out);
}

TEST_CASE("a silent enrolment gives no model, and a quiet file scores as a loud one") {
  for (const std::string pipeline : {"afrl2006", "limsi2004", "default"}) {
    CAPTURE(pipeline);
    const ScoringRun score(pipeline);
    score.scratch.run(
        "sox -n -r 8000 -b 16 audio/ivr12.wav trim 0 5; cd audio;"
        "sox june13.wav -e float -b 32 quiet.wav vol 0.015625; cd ..;"
        "printf 'ivr f june13 a\\njune f june13 a\\njune f quiet a\\n' > trials.ndx");
    const Outcome outcome = score("--out all.tsv");
    CHECK(outcome.status == 3);
    CHECK_HAS(outcome.err, "no speech");
    const auto score_in_row = [&](int row) {
      return std::stod(score.scratch.run(fmt::format("sed -n {}p all.tsv | cut -f4", row)).out);
    };
    CHECK(score_in_row(4) == doctest::Approx(score_in_row(3)).epsilon(1e-3));
  }
}

TEST_CASE("a loud tone or a constant level before the speech does not change a decision") {
  const ScoringRun score("default");
  score.scratch.run(
      "printf 'june f june13 a\\njune f tone a\\njune f level a\\n' > trials.ndx; cd audio;"
      "sox -D -n -r 8000 -b 16 sine.wav synth 10 sine 1000 pad 0 1;"
      "sox -D -n -r 8000 -b 16 flat.wav trim 0 10 dcshift 0.9;"
      "sox -v 0.9 sine.wav -v 0.05 june13.wav -e float -b 32 tone.wav;"
      "sox -v 1 flat.wav -v 0.05 june13.wav -e float -b 32 level.wav");
  score("--out all.tsv");
  CHECK(score.scratch.run("tail -n+2 all.tsv | cut -f5").out == "match\nmatch\nmatch\n");
}

TEST_CASE("a work folder is reused for a new threshold, and never for changed audio") {
  const ScoringRun score("afrl2006");
  const auto decodes = [&](const std::string& options) {
    const Outcome outcome = score("--adapt unsupervised --work work --trace t.json " + options);
    CHECK(outcome.out == score("--adapt unsupervised " + options).out);
    int count = 0;
    for (const auto& event : nlohmann::json::parse(score.scratch.read("t.json"))) {
      count += event["name"] == "audio" ? 1 : 0;
    }
    return count;
  };
  CHECK(decodes("") == 20);
  CHECK(decodes("--set accept.threshold=1") == 0);
  score.scratch.run(
      "touch -r audio/june13.wav stamp; cp audio/june3.wav audio/june13.wav;"
      "touch -r stamp audio/june13.wav");
  CHECK(decodes("") == 1);
}

TEST_CASE("a run that cannot start says why, and destroys nothing") {
  const ScoringRun score("afrl2006");
  const std::string files = score.scratch.run("cksum * audio/*").out;
  const std::vector<std::array<const char*, 2>> refusals{
      {"--out trials.ndx", "would overwrite"},
      {"--out audio/june13.wav", "would overwrite"},
      {"--adapt supervised --out new.tsv", "give a --key"},
      {"--adapt supervized", "did you mean 'supervised'?"},
      {"--set mfcc.cepstra=12", "was trained on"},
      {"--memory lots", "expected a size"},
      {"--threads 0", "from 1 to"}};
  for (const auto& [options, message] : refusals) {
    const Outcome outcome = score(options);
    CHECK(outcome.status == 2);
    CHECK_HAS(outcome.err, message);
  }
  CHECK(score.scratch.run("cksum * audio/*").out == files);
}

TEST_CASE("on unfamiliar audio the starter system is unsure, says how to fit it, and stays put") {
  const Outcome outcome =
      miniature().run("earmark score --adapt unsupervised " + miniature_lists("eval"));
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.err, "earmark calibrate --unlabelled");
  CHECK_HAS(outcome.out, "unsure");
  const Scratch scratch;
  scratch.write("scores.tsv", outcome.out);
  CHECK(
      scratch.run("awk 'NR > 1 && $5 == \"match\" && index($2, $1) != 1' scores.tsv").out.empty());
  CHECK(scratch.run("awk 'NR > 1 && $5 == \"unsure\" && $7 != 0' scores.tsv").out.empty());
}

}  // namespace earmark::testing
