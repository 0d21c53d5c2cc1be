// Every command runs the declared pipeline, on the one flow graph.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>

#include "nodes/api/recogniser.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/locations.hpp"

namespace earmark::testing {
namespace {

std::vector<double> scores_in(const std::string& tsv) {
  std::vector<double> scores;
  for (const TableRow& row : table_rows(tsv)) scores.push_back(std::stod(row.at("score")));
  return scores;
}

}  // namespace

TEST_CASE("score, verify, scan and the API agree on the same speech") {
  const std::vector<std::string> calls{"carlo10", "carlo11", "allison10", "carlo12", "carlo13"};
  std::string paths;
  std::string trials = "model\tsegment\n";
  for (const std::string& call : calls) {
    paths += " audio/" + call + ".wav";
    trials += "carlo\t" + call + "\n";
  }
  for (const std::string pipeline : {"default", "afrl2006"}) {
    std::vector<double> unadapted;
    for (const bool adapts : {false, true}) {
      CAPTURE(pipeline);
      CAPTURE(adapts);
      const VoiceArchive folder;
      const std::string system = miniature_system(pipeline);
      folder.write("carlo.trn", "carlo carlo8.wav,carlo9.wav\n");
      folder.write("carlo.ndx", trials);
      const std::vector<double> listed =
          scores_in(folder.ok(fmt::format("earmark score --enroll carlo.trn --trials carlo.ndx "
                                          "--audio audio --system {} --adapt {}",
                                          system, adapts ? "unsupervised" : "off")));
      CHECK(std::exchange(unadapted, listed) != listed);

      const std::string options = paths + (adapts ? " --adapt" : "");
      folder.ok("rm earmark.db && earmark enroll carlo audio/carlo[89].wav --system " + system +
                " && cp earmark.db other.db");
      CHECK(scores_in(folder.run("earmark verify carlo" + options).out) == listed);
      CHECK(scores_in(folder.ok("earmark scan --db other.db --no-fit --false-alarm-rate 1 --set "
                                "talkers.type=diarization.none --set search.adaptation_rate=1" +
                                options)) == listed);

      const api::Recogniser recogniser(load_system(system));
      const auto prepare = [&](const std::string& call) {
        return recogniser.prepare(VoiceArchive::joined({call}));
      };
      api::Speaker carlo = recogniser.enrol(std::vector{prepare("carlo8"), prepare("carlo9")});
      for (std::size_t i = 0; i < calls.size(); ++i) {
        const api::Utterance call = prepare(calls[i]);
        CHECK((adapts ? recogniser.adapt(carlo, call) : recogniser.score(carlo, call)).score ==
              listed[i]);
      }
    }
  }
}

TEST_CASE("a pipeline file decides how scan cuts a recording") {
  const VoiceArchive folder;
  audio::write_wav(folder / "talk.wav",
                   VoiceArchive::joined({"carlo10", "carlo11", "allison10", "allison11"}));
  const auto hits_with = [&](const std::string& edit) {
    return folder.ok(
        fmt::format("rm -f earmark.db && sed 's/score = \"tnorm\"/score = \"ratio\"/; {0}' "
                    "{1}/pipelines/afrl2006.toml >mine.toml && "
                    "earmark train --pipeline mine.toml {2} --list {3}/background.tsv --out "
                    "trained --work work && "
                    "earmark calibrate --system trained {4} --key {3}/dev/trials.key --out "
                    "mine.system --work work && "
                    "earmark enroll --system mine.system carlo audio/carlo[89].wav && "
                    "earmark enroll allison audio/allison[89].wav && earmark scan talk.wav "
                    "--false-alarm-rate 1",
                    edit, source_dir().string(), miniature_settings("afrl2006"),
                    miniature().path().string(), miniature_lists("dev")));
  };
  CHECK(column_of(hits_with(""), "speaker").size() == 2);
  const std::string whole = R"(/^.recording.talkers/,/^$/s/^type = .*/type = "diarization.none"/)";
  CHECK(table_rows(hits_with(whole)).size() == 1);
  CHECK(column_of(hits_with(whole + "; s/length_s = 300/length_s = 10/"), "speaker").size() == 2);
  CHECK_HAS(folder.ok("earmark pipeline draw default"), "diarization.");
}

TEST_CASE("a trace of scan shows the nodes and the sequencer that one of score does") {
  const VoiceArchive folder("default");
  folder.add_calls("carlo10");
  const auto spans_of = [&](const std::string& command) {
    return folder.ok(
        command +
        R"( --trace t.json >/dev/null && grep -o '"name": *"[a-z_]*"\|(sequencer)' t.json | sort -u)");
  };
  const std::string scanned = spans_of("earmark scan calls");
  std::istringstream scored(spans_of("earmark score " + miniature_lists("dev")));
  std::size_t count = 0;
  for (std::string span; std::getline(scored, span); ++count) {
    // The models were enrolled earlier.
    if (span.find("speaker") == std::string::npos) CHECK_HAS(scanned, span);
  }
  CHECK(count > 20);
  CHECK_HAS(scanned, "(sequencer)");
  CHECK_HAS(scanned, "talkers");
}

TEST_CASE("a gate's weight of 1 does not reach the anchor, and the key's does") {
  const VoiceArchive folder;
  folder.write("carlo.trn", "carlo carlo8.wav\n");
  folder.write("carlo.ndx", "model\tsegment\ncarlo\tallison10\ncarlo\tallison11\n");
  folder.write("carlo.key", "carlo allison10 target\ncarlo allison11 target\n");
  const auto second_score = [&](const std::string& mode) {
    return scores_in(folder.ok("earmark score --enroll carlo.trn --trials carlo.ndx --key "
                               "carlo.key --audio audio --set "
                               "accept.type=gate.threshold --set accept.in.comparison= --set "
                               "accept.in.familiar= --set "
                               "accept.in.score=steady --set accept.threshold=-1000 --adapt " +
                               mode))
        .at(1);
  };
  CHECK(second_score("unsupervised") < second_score("supervised") - 1);
}

}  // namespace earmark::testing
