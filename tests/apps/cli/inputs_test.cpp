#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "apps/search/speakers/sqlite.hpp"
#include "graph/bytes.hpp"
#include "nodes/audio/write_wav.hpp"
#include "nodes/diarization/turns.hpp"
#include "tests/apps/cli/voice_archive.hpp"

// Tracks, gaps and names, as the commands show them.
namespace earmark::testing {

TEST_CASE_FIXTURE(VoiceArchive, "scan names the track and the time, and confirm learns from them") {
  audio::Waveform talk = joined({"carlo10"});
  talk.samples.resize(talk.samples.size() + 40000);
  std::ranges::copy(joined({"carlo11"}).samples, std::back_inserter(talk.samples));
  audio::write_wav(path() / "talk.wav", talk);
  const double end_s = 70 + talk.seconds();
  ok("mkdir calls; ffmpeg -v error -i audio/allison10.wav -itsoffset 70 -i talk.wav "
     "-map 0 -map 1 -c:a flac calls/two.mkv");
  const std::string hits = ok("earmark scan calls --no-fit");
  const auto rows = table_rows(hits);
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].at("path") == "calls/two.mkv/track1");
  CHECK(rows[2].at("path") == "calls/two.mkv/track2");
  CHECK(rows[2].at("speaker") == "carlo");
  CHECK(std::abs(std::stod(rows[2].at("end")) - end_s) < 0.5);
  CHECK_HAS(run("earmark scan calls --no-fit").err, "2 of them in earlier scans");
  ok(fmt::format("earmark verify carlo calls/two.mkv/track2 --start {} --end {}",
                 rows[2].at("start"), rows[2].at("end")));
  CHECK_HAS(run("earmark verify carlo calls").err,
            "as in calls/two.mkv/track1 or calls/two.mkv/track2");

  // An earlier release may have given the hit other times than its audio now has.
  const std::string before = scores_of("carlo");
  const std::string confirm = "earmark speakers confirm carlo " +
                              table_rows(ok("earmark speakers matches carlo")).at(0).at("match");
  ok("cp earmark.db shifted.db");
  speakers::Connection(path() / "shifted.db")
      .run("UPDATE matches SET turns = (SELECT turns FROM matches WHERE location LIKE '%1')");
  CHECK_HAS(run(confirm + " --db shifted.db").err, "is not what was scored");
  CHECK(scores_of("carlo", "--db shifted.db") == before);

  // A match may keep only some of the turns that were scored.
  speakers::Connection database(path() / "earmark.db");
  auto turns = graph::from_bytes<diarization::Turns>(
      *database.value<std::string>("SELECT turns FROM matches WHERE location LIKE '%2'"));
  REQUIRE(turns.size() > 1);
  turns.pop_back();
  database.run("UPDATE matches SET turns = ?", speakers::Bytes{graph::to_bytes(turns)});
  ok(confirm);
  CHECK(scores_of("carlo") != before);
}

TEST_CASE_FIXTURE(VoiceArchive, "scan's RTTM has run's keys and plain names, and enroll reads it") {
  ok("mkdir -p calls/may; cp audio/carlo10.wav 'calls/may/my call.wav'; "
     "cp audio/ivr10.wav calls/may/my_call.wav; earmark enroll 'Ann Lee' audio/ivr[89].wav");
  const std::string ids = " | cut -d' ' -f2 | uniq";
  ok("earmark scan calls --no-fit --out hits.rttm");
  CHECK(ok("cat hits.rttm" + ids) == "may/my_call\nmay/my_call_2\n");
  CHECK(ok("earmark run speech calls" + ids) == ok("cat hits.rttm" + ids));
  CHECK_HAS(read("hits.rttm"), " Ann_Lee ");
  ok("earmark enroll carlo 'calls/may/my call.wav' --rttm hits.rttm --db new.db");
  ok("earmark enroll 'Ann Lee' calls --rttm hits.rttm --db new.db", 3);
  CHECK_HAS(ok("earmark speakers history 'Ann Lee' --db new.db"), "calls/may/my_call.wav");
}

TEST_CASE_FIXTURE(VoiceArchive, "an RTTM with one file id serves one recording") {
  write("one.rttm", "SPEAKER waveform 1 0 9 <NA> <NA> ivr <NA> <NA>\n");
  CHECK_HAS(refused("earmark enroll ivr audio/ivr1[01].wav --rttm one.rttm"), "'waveform'");
  ok("earmark enroll ivr audio/ivr10.wav --rttm one.rttm");
}

TEST_CASE_FIXTURE(VoiceArchive,
                  "hits and reports are private, and UTF-8 whatever the files' names") {
  ok("mkdir in; for n in 350 351; do cp audio/carlo10.wav in/caf$(printf \"\\\\$n\").wav; done; "
     "umask 022; earmark scan in --no-fit --out hits.json --report r.html");
  CHECK_HAS(read("hits.json"), R"("path":"'in/caf\\xe8.wav")");
  CHECK_HAS(read("hits.json"), R"("path":"'in/caf\\xe9.wav")");
  ok("iconv -f UTF-8 -t UTF-8 r.html");
  CHECK(ok("stat -c %a hits.json r.html") == "600\n600\n");
}

TEST_CASE_FIXTURE(VoiceArchive, "a walk does not open the database, which would drop its locks") {
  ok("mkdir in; cp audio/carlo10.wav earmark.db in");
  for (const std::string command : {"verify", "enroll"}) {
    const Outcome outcome = run("earmark " + command + " carlo in --db in/earmark.db");
    CHECK(outcome.status == 0);
    CHECK(outcome.err.find("Skipped") == std::string::npos);
  }
  CHECK_HAS(run("earmark verify carlo in").err, "Skipped 1 file");
}

}  // namespace earmark::testing
