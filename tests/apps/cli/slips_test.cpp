#include <doctest/doctest.h>

#include "tests/apps/cli/voice_archive.hpp"

// Slips of a new user: each is refused or explained, and loses nothing.
namespace earmark::testing {

TEST_CASE("slips: no output replaces a recording or a database, whatever its name") {
  const VoiceArchive folder("default");
  folder.ok("cp audio/june1.wav calls/plain && cp earmark.db other && echo 'a b' >pairs");
  const std::string before = folder.ok("cksum earmark.db other calls/*");
  for (const std::string command :
       {"verify carlo audio/carlo10.wav --trace ", "calibrate --unlabelled calls --out ",
        "eval pairs --key pairs --report ", "score --trials pairs --out ",
        "run speech audio/june2.wav --keys "}) {
    for (const char* file : {"earmark.db", "other", "calls/plain"}) {
      CHECK_HAS(folder.refused("earmark " + command + file), "would overwrite");
    }
  }
  CHECK(folder.ok("cksum earmark.db other calls/*") == before);
  CHECK_HAS(folder.refused("cd calls && earmark enroll june plain --trace ./earmark.db"),
            "would overwrite");
}

TEST_CASE("slips: a run in which every input fails keeps the earlier output") {
  const VoiceArchive folder("default");
  const std::string run = "earmark run features audio/june1.wav --out w.ark --keys w.tsv";
  const std::string before = folder.ok(run + " && " + run + " && cksum w.*");
  folder.ok(run + " --set audio.rate_hz=16000", 3);
  CHECK(folder.ok("cksum w.*") == before);

  folder.write("pairs", "audio/june1.wav calls/x.wav\n");
  for (const std::string command :
       {"earmark score --trials pairs --out w.scores", "earmark scan calls/x.wav --out w.hits"}) {
    folder.ok("cp audio/carlo10.wav calls/x.wav && " + command + " && grep x.wav " +
              command.substr(command.rfind(' ')));
    const std::string good = folder.ok("cksum w.*");
    folder.ok("rm calls/x.wav");
    folder.ok(command, 3);
    CHECK(folder.ok("cksum w.*") == good);
  }
}

TEST_CASE("slips: a stray mode, a forgotten name and a forgotten --enroll are refused") {
  const VoiceArchive folder("default");
  const std::string before = folder.ok("cksum earmark.db");
  CHECK_HAS(folder.refused("earmark scan audio/carlo10.wav --adapt off"), "takes no mode");
  CHECK_HAS(folder.refused("earmark verify carlo --adapt supervised audio/carlo10.wav"), "no mode");
  CHECK_HAS(folder.refused("earmark enroll audio/june1.wav audio/june2.wav"), "name first");
  CHECK(folder.ok("cksum earmark.db") == before);
  folder.ok("mkdir off && cp audio/june1.wav off && earmark enroll off off");
  folder.ok("earmark scan --adapt off");

  folder.write("x.ndx", "model\tsegment\nM1\tcarlo15\n");
  CHECK_HAS(folder.refused("earmark score --trials x.ndx --audio audio"), "--enroll is needed");
  folder.write("x.ndx", "model\tsegment\ncarlo14\tcarlo15\n");
  CHECK_HAS(folder.run("earmark score --trials x.ndx --audio audio").err, "1 trial of 1 model\n");
}

TEST_CASE("slips: the side that was heard is named, and advice on sides works") {
  const VoiceArchive folder("default");
  folder.ok("sox audio/carlo10.wav right.wav remix 0 1");
  CHECK_HAS(folder.run("earmark verify carlo right.wav").out, "right.wav\tB\t");
  CHECK_HAS(folder.ok("earmark enroll new right.wav --force && earmark speakers history new"),
            "right.wav\tB\t");
  folder.ok("sox -M audio/june1.wav audio/carlo10.wav two.wav && tar cf calls/a.tar two.wav");
  CHECK_HAS(folder.run("earmark verify carlo calls").err, "calls/a.tar:A or calls/a.tar:B");
  CHECK_HAS(folder.run("earmark verify carlo calls/a.tar:B").out, "a.tar/two.wav\tB\t");
}

TEST_CASE("slips: a scan's update counts speech as enroll does") {
  const VoiceArchive folder;
  folder.ok("earmark scan audio/carlo1[0-3].wav --adapt");
  const TableRow update = table_rows(folder.ok("earmark speakers history carlo")).back();
  REQUIRE(update.at("kind") == "update");
  const TableRow enrolment = table_rows(folder.ok(
      "earmark enroll --force new " + update.at("path") + " && earmark speakers history new"))[0];
  CHECK(std::stod(update.at("speech_s")) ==
        doctest::Approx(std::stod(enrolment.at("speech_s"))).epsilon(0.04));
}

TEST_CASE("slips: a first enrolment names the file of another person") {
  const VoiceArchive folder;
  folder.ok("sox audio/june[12].wav a.wav && sox audio/june[34].wav b.wav");
  folder.ok("sox audio/carlo[12].wav short.wav && sox audio/carlo[1-4].wav long.wav");
  folder.ok("earmark speakers remove carlo");
  CHECK(folder.run("earmark enroll one a.wav b.wav").err.find("not sound") == std::string::npos);
  CHECK_HAS(folder.run("earmark speakers remove one; earmark enroll two a.wav short.wav b.wav").err,
            "short.wav: does not");
  CHECK_HAS(
      folder.run("earmark speakers remove two; earmark enroll three a.wav long.wav b.wav").err,
      "long.wav: does not");
}

TEST_CASE("slips: calibrate says when it has too little") {
  const VoiceArchive folder("default");
  CHECK_HAS(folder.refused("earmark calibrate --unlabelled audio/june[12].wav --out s"),
            "earmark: it found speech in 2 of");
  const std::string command = "earmark calibrate --key dev/trials.key --out /dev/null --system ";
  CHECK_HAS(
      miniature().run(command + miniature_system("afrl2006") + " " + miniature_lists("dev")).err,
      "With 15 targets and 60 non-targets, the thresholds will be rough");
}

TEST_CASE("slips: the ending of scan's --out chooses the format, unless an option does") {
  const VoiceArchive folder;
  const std::string scan = "earmark scan audio/carlo10.wav --out ";
  CHECK(folder.ok(scan + "h.json && cat h.json").starts_with("{"));
  CHECK(folder.ok(scan + "h.jsonl && cat h.jsonl").starts_with("{"));
  CHECK(folder.ok(scan + "h.rttm && cat h.rttm").starts_with("SPEAKER"));
  CHECK(folder.ok(scan + "h.json --format tsv && cat h.json").starts_with("speaker\t"));
}

}  // namespace earmark::testing
