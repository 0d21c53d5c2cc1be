#include <doctest/doctest.h>
#include <fmt/core.h>

#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/locations.hpp"

namespace earmark::testing {
namespace {

/// "speaker path side" for each hit.
std::set<std::string> sightings_in(const std::string& tsv) {
  std::set<std::string> seen;
  for (const TableRow& row : table_rows(tsv)) {
    seen.insert(row.at("speaker") + " " + row.at("path") + " " + row.at("side"));
  }
  return seen;
}

}  // namespace

TEST_CASE("scan names each side of a call, and takes stereo of one source as mono") {
  const VoiceArchive folder;
  const audio::Waveform carlo = VoiceArchive::joined({"carlo10"});
  audio::write_wav(folder / "calls/both.wav",
                   std::vector{carlo, VoiceArchive::joined({"allison10"})});
  audio::write_wav(folder / "calls/stereo.wav", std::vector{carlo, carlo});
  audio::write_wav(folder / "calls/silent.wav", audio::Waveform{8000, std::vector<float>(16000)});
  audio::write_wav(folder / "calls/scrap.wav", audio::Waveform{8000, {0.1F}});
  folder.write("calls/notes.txt", "not audio");
  folder.add_calls("ivr10");
  const Outcome outcome = folder.run("earmark scan calls");
  CHECK(outcome.status == 0);
  CHECK(sightings_in(outcome.out) == std::set<std::string>{"carlo calls/both.wav A",
                                                           "allison calls/both.wav B",
                                                           "carlo calls/stereo.wav A"});
  CHECK_HAS(outcome.err, "2 had no speech; skipped 1 other file");
  CHECK_HAS(outcome.err, "Found 3 matches in 2 recordings; expect up to about 0.08 of them");
  CHECK(sightings_in(folder.ok("earmark scan calls/both.wav:B")) ==
        std::set<std::string>{"allison calls/both.wav B"});
  CHECK_HAS(folder.ok("earmark scan calls --format rttm"), "SPEAKER both 2 ");
  CHECK_HAS(folder.ok("earmark scan calls --json"),
            R"({"speaker":"allison","path":"calls/both.wav","side":"B","start":)");
  CHECK(folder.updates_of("carlo").empty());
}

TEST_CASE("a folder, its archives and a pipe give the same hits and models") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[0-2] allison1[0-2] ivr10");
  folder.ok(
      "cp earmark.db enrolled.db && tar --sort=name -czf calls.tgz calls && cmake -E tar cf "
      "calls.zip --format=zip calls/*");
  const auto outcome_of = [&](const std::string& command) {
    const std::string hits =
        folder.ok("cp enrolled.db earmark.db && " + command + " --adapt | cut -f1,3-");
    return hits + folder.scores_of("carlo");
  };
  const std::string expected = outcome_of("earmark scan calls --threads 1");
  CHECK(folder.updates_of("carlo").size() == 3);
  for (const std::string command :
       {"earmark scan calls.tgz --threads 5", "earmark scan calls.zip",
        "cat calls.tgz | earmark scan -", "earmark scan calls calls",
        "earmark scan calls --work work", "earmark scan calls --work work"}) {
    CHECK(outcome_of(command) == expected);
  }
  folder.ok("cat calls.tgz | earmark scan - --adapt && earmark scan calls.zip --adapt");
  CHECK(folder.updates_of("carlo").size() == 3);
  CHECK(column_of(folder.ok("earmark scan - <audio/carlo13.wav"), "speaker") ==
        std::set<std::string>{"carlo"});
  CHECK(column_of(folder.ok("earmark scan - <audio/allison13.wav"), "speaker") ==
        std::set<std::string>{"allison"});
}

TEST_CASE("in a long recording a hit is the speaker's turn, also across the edge of a stretch") {
  const VoiceArchive folder;
  audio::Waveform talk =
      VoiceArchive::joined({"ivr10", "ivr11", "carlo10", "carlo11", "june10", "june11"});
  const double start_s = 292;
  const double length_s = VoiceArchive::joined({"carlo10", "carlo11"}).seconds();
  talk.samples.insert(talk.samples.begin(),
                      292 * 8000 - VoiceArchive::joined({"ivr10", "ivr11"}).samples.size(), 0.0F);
  audio::write_wav(folder / "talk.wav", talk);
  const std::string output = folder.ok("earmark scan talk.wav --adapt --false-alarm-rate 0.05");
  const auto hits = table_rows(output);
  REQUIRE(hits.size() == 1);
  CHECK(hits[0].at("speaker") == "carlo");
  CHECK(std::abs(std::stod(hits[0].at("start")) - start_s) < 1);
  CHECK(std::abs(std::stod(hits[0].at("end")) - start_s - length_s) < 1);
  const auto history = table_rows(folder.ok("earmark speakers history carlo"));
  REQUIRE(history.size() > 2);
  CHECK(std::stod(history[2].at("start")) > start_s - 1);
  CHECK(std::stod(history.back().at("end")) < start_s + length_s + 1);
  CHECK(folder.ok("earmark scan talk.wav --adapt --false-alarm-rate 0.05") == output);
}

TEST_CASE("a rescan reads only what is new, and looks for a new speaker everywhere") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[01] ivr10");
  const std::string first = folder.ok("earmark scan calls");
  // Spoilt behind the scan's back: the size and time are the same.
  folder.ok(
      "cp -p calls/carlo10.wav kept && tr '\\0-\\377' x <kept >calls/carlo10.wav && touch -r kept "
      "calls/carlo10.wav");
  folder.add_calls("allison10");
  const Outcome second = folder.run("earmark scan calls");
  CHECK(second.out.ends_with(first.substr(first.find('\n'))));
  CHECK(column_of(second.out, "path").size() == 3);
  CHECK_HAS(second.err, "4 recordings");
  CHECK_HAS(second.err, "3 of them in earlier scans");

  folder.ok(
      "mv kept calls/carlo10.wav && rm calls/carlo11.wav && earmark enroll ivr audio/ivr[89].wav");
  CHECK(sightings_in(folder.ok("earmark scan calls")) ==
        std::set<std::string>{"carlo calls/carlo10.wav A", "ivr calls/ivr10.wav A",
                              "allison calls/allison10.wav A"});
  folder.ok("earmark scan calls --adapt");
  CHECK(folder.updates_of("carlo") == std::vector<std::string>{"calls/carlo10.wav"});
}

TEST_CASE("a voice has one name, and only that name learns from it") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[0-2]");
  folder.ok("earmark enroll twin audio/carlo7.wav --force");
  const std::string hits = folder.ok("earmark scan calls --adapt");
  CHECK(sightings_in(hits).size() == 3);
  CHECK(column_of(hits, "path").size() == 3);
  CHECK(folder.updates_of("carlo").size() + folder.updates_of("twin").size() == 3);
}

TEST_CASE("a looser rate shows more without reading again, and never adapts more") {
  const VoiceArchive folder;
  folder.add_calls("*1[0-4]");
  folder.ok("earmark speakers remove carlo && cp earmark.db enrolled.db");
  const std::string open_gate = "earmark scan calls --adapt --set accept.threshold=-100";
  const auto usual = sightings_in(folder.ok(open_gate));
  const auto updates = folder.updates_of("allison");
  const Outcome loose = folder.run(open_gate + " --false-alarm-rate 1");
  CHECK_HAS(loose.err, "25 of them in earlier scans");
  CHECK(sightings_in(loose.out).size() > usual.size());
  CHECK(folder.ok("cp enrolled.db earmark.db && " + open_gate + " --false-alarm-rate 1") ==
        loose.out);
  CHECK(folder.updates_of("allison") == updates);
}

TEST_CASE("a rescan applies no undone update, nor the enrolment audio, and redoes a changed file") {
  const VoiceArchive folder;
  folder.add_calls("carlo8 carlo1[01]");
  const std::string hits = folder.ok("earmark scan calls --adapt");
  CHECK(column_of(hits, "path").size() == 3);
  REQUIRE(folder.updates_of("carlo") ==
          std::vector<std::string>{"calls/carlo10.wav", "calls/carlo11.wav"});
  folder.ok("earmark speakers undo carlo " + folder.update_id("carlo", "calls/carlo10.wav"));
  const std::string undone = folder.scores_of("carlo");
  folder.ok("earmark scan calls --adapt && earmark scan calls --adapt --again");
  folder.ok("sox calls/carlo10.wav copy.flac && earmark scan copy.flac --adapt");
  audio::write_wav(folder / "calls/carlo10.wav", VoiceArchive::joined({"carlo10", "carlo12"}));
  folder.ok("earmark scan calls --adapt");
  CHECK(folder.scores_of("carlo") == undone);

  folder.ok("cp audio/allison10.wav calls/carlo11.wav");
  CHECK(sightings_in(folder.ok("earmark scan calls/carlo11.wav --adapt")) ==
        std::set<std::string>{"allison calls/carlo11.wav A"});
  CHECK(folder.scores_of("carlo") == undone);
  CHECK(folder.updates_of("allison").size() == 1);
}

TEST_CASE("doubtful matches are listed, then confirmed or rejected for good") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[01]");
  folder.ok("tar --sort=name -cf calls.tar calls && rm -r calls");
  const std::string strict = "earmark scan calls.tar --false-alarm-rate 1e-9";
  folder.ok(strict);
  speakers::Database(folder / "earmark.db").run("UPDATE matches SET chance = max(chance, 1e-6)");
  CHECK(table_rows(folder.ok(strict)).empty());
  CHECK(column_of(folder.ok(strict + " --doubtful"), "decision") ==
        std::set<std::string>{"unsure"});
  const auto doubtful = table_rows(folder.ok("earmark speakers doubtful carlo"));
  REQUIRE(doubtful.size() == 2);

  const std::string before = folder.scores_of("carlo");
  folder.ok("earmark speakers confirm carlo " + doubtful[0].at("match"));
  folder.ok("earmark speakers reject carlo " + doubtful[1].at("match"));
  CHECK(folder.scores_of("carlo") != before);
  CHECK(table_rows(folder.ok("earmark speakers doubtful")).empty());
  for (const std::string& command :
       {strict, std::string("earmark scan calls.tar --adapt --again")}) {
    const auto hits = table_rows(folder.ok(command));
    REQUIRE(hits.size() == 1);
    CHECK(doubtful[0].at("path").ends_with(hits[0].at("path")));
  }
  CHECK(folder.updates_of("carlo").size() == 1);
  folder.ok("earmark speakers reject carlo " +
            table_rows(folder.ok("earmark speakers matches")).at(0).at("match"));
  CHECK(folder.scores_of("carlo") == before);
  CHECK_HAS(folder.refused("earmark speakers confirm allison " + doubtful[1].at("match")),
            "has no match");
}

TEST_CASE("no output replaces a recording or the database") {
  const VoiceArchive folder;
  folder.add_calls("carlo10");
  CHECK_HAS(folder.refused("earmark scan calls --out calls/carlo10.wav"), "would overwrite");
  CHECK_HAS(folder.refused("earmark scan calls --report earmark.db"), "would overwrite");
  CHECK_HAS(folder.refused("earmark scan calls --report absent/report.html"), "cannot write");
  folder.ok("rm audio && earmark scan . --out hits.tsv");
  CHECK(folder.ok("earmark scan .") == folder.read("hits.tsv"));
}

}  // namespace earmark::testing
