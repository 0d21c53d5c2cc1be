#include <doctest/doctest.h>
#include <fmt/core.h>

#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {
namespace {

std::string match_id(const VoiceArchive& folder, const std::string& file) {
  for (const TableRow& row : table_rows(folder.ok("earmark speakers matches"))) {
    if (row.at("path").ends_with(file)) return row.at("match");
  }
  return "none";
}

}  // namespace

TEST_CASE("the same speech is learnt once, in any codec") {
  const VoiceArchive folder;
  folder.add_calls("carlo10");
  folder.ok(
      "sox audio/carlo10.wav calls/d.ogg && sox audio/carlo10.wav calls/e.wav pad 0.333 vol 0.5 && "
      "sox audio/carlo8.wav calls/f.ogg");
  CHECK(column_of(folder.ok("earmark scan calls --adapt"), "path").size() == 4);
  folder.ok("earmark verify carlo calls --adapt");
  CHECK(folder.updates_of("carlo") == std::vector<std::string>{"calls/carlo10.wav"});
  CHECK_HAS(folder.run("earmark enroll carlo calls/f.ogg").err, "already enrolled");
}

TEST_CASE("a rejection follows the speech when its file grows, moves or is encoded again") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[01]");
  folder.ok("sox calls/carlo10.wav calls/early.ogg && earmark scan calls --adapt");
  folder.ok("earmark speakers reject carlo " + match_id(folder, "carlo10.wav"));
  const std::string model = folder.scores_of("carlo");
  const auto check_only_the_other = [&](const std::string& place) {
    CHECK(column_of(folder.ok("earmark scan --adapt " + place), "path") ==
          std::set{place + "/carlo11.wav"});
    CHECK(folder.scores_of("carlo") == model);
  };
  check_only_the_other("calls");
  folder.ok("sox calls/carlo10.wav calls/late.gsm");
  audio::write_wav(folder / "calls/carlo10.wav", VoiceArchive::joined({"carlo10", "carlo12"}));
  check_only_the_other("calls");
  folder.ok("mv calls moved");
  check_only_the_other("moved");
}

TEST_CASE("a recorder that reuses a file name erases no update") {
  const VoiceArchive folder;
  folder.ok(
      "for n in 10 11 12; do cp audio/carlo$n.wav calls/m.wav && earmark scan calls --adapt; done");
  CHECK(folder.updates_of("carlo").size() == 3);
}

TEST_CASE("matches keep their ids, follow moved files and agree with the last scan") {
  const VoiceArchive folder;
  folder.add_calls("*1[0-2]");
  folder.ok("earmark scan calls");
  const std::string id = match_id(folder, "carlo11.wav");
  folder.ok("earmark scan calls --again && mv calls moved");
  std::set<std::string> printed;
  for (const auto& path : column_of(folder.ok("earmark scan moved --false-alarm-rate 1"), "path")) {
    printed.insert(folder / path);
  }
  CHECK(printed.size() > 6);
  CHECK(column_of(folder.ok("earmark speakers matches"), "path") == printed);
  CHECK(match_id(folder, "moved/carlo11.wav") == id);
}

TEST_CASE("undoing a wrong enrolment takes out the updates that only it drew in") {
  const VoiceArchive folder;
  folder.ok("earmark enroll carlo audio/june[6-9].wav --force");
  folder.add_calls("june1[0-2] carlo1[01]");
  folder.run("earmark verify carlo calls --adapt --set accept.threshold=-100");
  REQUIRE(folder.updates_of("carlo").size() == 5);
  const Outcome undone = folder.run("earmark speakers undo carlo 5 6 7 8");
  CHECK_HAS(undone.err, "from calls/june11.wav, which matched only because of that");
  CHECK(folder.updates_of("carlo") ==
        std::vector<std::string>{"calls/carlo10.wav", "calls/carlo11.wav"});
  CHECK(column_of(folder.ok("earmark scan calls"), "path").size() == 2);
}

TEST_CASE("names that look alike are one, and a known voice gets no second name by mistake") {
  const VoiceArchive folder;
  folder.ok("earmark enroll ' Zoe\u0308  Lee ' audio/june8.wav");
  folder.ok("earmark enroll 'Zo\u00eb\u00a0Lee' audio/june9.wav");
  CHECK_HAS(folder.ok("earmark speakers list"), "Zo\u00eb Lee\t2\t");
  CHECK_HAS(folder.refused("earmark enroll ' ' audio/ivr8.wav"), "name is empty");
  CHECK_HAS(folder.refused("earmark enroll charles audio/carlo10.wav"), "as 'carlo'");
  CHECK(table_rows(folder.ok("earmark speakers list")).size() == 3);
}

TEST_CASE("rename keeps a model, and merge gives the model of both names' audio") {
  const VoiceArchive folder;
  folder.ok("cp earmark.db whole.db && earmark enroll carlo audio/carlo10.wav --db whole.db");
  const auto expected = column_of(folder.scores_of("carlo", "--db whole.db"), "score");
  folder.ok("earmark enroll twin audio/carlo9.wav audio/carlo10.wav --force");
  CHECK_HAS(folder.refused("earmark speakers rename twin carlo"), "speakers merge");
  CHECK_HAS(folder.refused("earmark speakers merge twin twin"), "themselves");
  folder.ok("earmark speakers merge twin carlo && earmark speakers rename carlo charles");
  CHECK(column_of(folder.ok("earmark speakers list"), "speaker") ==
        std::set<std::string>{"allison", "charles"});
  CHECK(column_of(folder.scores_of("charles"), "score") == expected);
}

TEST_CASE("remove takes a person out of other models and of a work folder") {
  const VoiceArchive folder;
  folder.add_calls("june1[01] allison1[01]");
  folder.ok(
      "earmark verify allison calls --adapt --work work --set accept.threshold=-100; earmark scan "
      "calls --work work");
  REQUIRE(folder.updates_of("allison").size() == 4);
  folder.write("work/notes.txt", "mine");
  folder.ok("earmark enroll june audio/june[89].wav --force");
  CHECK_HAS(folder.refused("earmark speakers remove june --work calls"), "not a work folder");
  CHECK_HAS(folder.run("earmark speakers remove june --work work").err, "allison lost 2 updates");
  CHECK(folder.updates_of("allison") ==
        std::vector<std::string>{"calls/allison10.wav", "calls/allison11.wav"});
  CHECK(folder.ok("find work -type f | sort") == "work/earmark-work\nwork/notes.txt\n");
}

TEST_CASE("a rollback journal is overwritten before it is deleted") {
  const VoiceArchive folder;
  folder.ok(": >earmark.db-journal && ln earmark.db-journal kept && earmark speakers remove carlo");
  const std::string journal = folder.read("kept");
  CHECK(journal.size() > 100'000);
  CHECK(journal.find_first_not_of('\0') == std::string::npos);
}

TEST_CASE("hits and reports are as private as the database, and a file keeps its mode") {
  const VoiceArchive folder;
  folder.add_calls("carlo10");
  const std::string scan =
      "earmark scan calls --out h.tsv --report r.html && stat -c %a h.tsv r.html";
  CHECK(folder.ok("umask 022 && " + scan) == "600\n600\n");
  CHECK(folder.ok("chmod 664 h.tsv && rm r.html && chmod 640 earmark.db && umask 022 && " + scan) ==
        "664\n640\n");
}

TEST_CASE("--follow rewrites its files after a rejection, a removal and a rename") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[01] allison10");
  const auto once = [](const std::string& condition) {
    return fmt::format("for i in $(seq 600); do {} && break; sleep 0.05; done; ", condition);
  };
  folder.ok("earmark scan calls --follow --settle 0.1 --out h.tsv --report r.html & scan=$!; " +
            once("grep -qs carlo11 h.tsv") +
            "earmark speakers reject carlo $(earmark speakers matches | grep carlo10 | cut -f1); "
            "earmark speakers remove allison; mv calls/carlo11.wav calls/new.wav; " +
            once("grep -q new.wav h.tsv") + "kill -INT $scan; wait $scan");
  CHECK(column_of(folder.read("h.tsv"), "path") == std::set<std::string>{"calls/new.wav"});
  CHECK(folder.read("r.html").find("allison") == std::string::npos);
}

}  // namespace earmark::testing
