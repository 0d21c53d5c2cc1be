#include <doctest/doctest.h>
#include <fmt/core.h>

#include "apps/search/speakers/cohort.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {
namespace {

/// Has carlo's model take a recording in, whoever speaks in it.
void force_update(const VoiceArchive& folder, const std::string& call) {
  folder.ok(fmt::format("earmark scan audio/{}.wav --no-fit --false-alarm-rate 1", call));
  speakers::Database database(folder / "earmark.db");
  const auto id = database.value<std::int64_t>("SELECT max(id) FROM matches");
  REQUIRE(id);
  folder.ok(fmt::format("earmark speakers confirm carlo {}", *id));
}

}  // namespace

TEST_CASE("undoing an impostor's update gives exactly the model that never had it") {
  for (const std::string pipeline : {"afrl2006", "limsi2004", "default"}) {
    CAPTURE(pipeline);
    const VoiceArchive folder(pipeline);
    folder.ok("earmark speakers remove allison && cp earmark.db enrolled.db");
    const std::string enrolled = folder.scores_of("carlo");
    for (const std::string call : {"carlo10", "carlo11"}) force_update(folder, call);
    const std::string clean = folder.scores_of("carlo");
    CHECK(clean != enrolled);

    folder.ok("cp enrolled.db earmark.db");
    for (const std::string call : {"carlo10", "allison10", "carlo11"}) force_update(folder, call);
    const std::vector<std::string> updates = folder.updates_of("carlo");
    REQUIRE(updates.size() == 3);
    CHECK(folder.run("earmark verify carlo audio/carlo15.wav audio/allison15.wav").out != clean);
    const std::string id = folder.update_id("carlo", updates[1]);
    folder.ok("mv audio away && earmark speakers undo carlo " + id +
              " && earmark verify carlo away/carlo15.wav; mv away audio");
    CHECK(folder.scores_of("carlo") == clean);
    CHECK_HAS(folder.refused("earmark speakers undo carlo " + id), "already");
  }
}

TEST_CASE("a model that learnt as it went equals the replay of its journal") {
  for (const std::string pipeline : {"afrl2006", "limsi2004"}) {
    const VoiceArchive folder(pipeline);
    folder.ok("earmark verify carlo audio/carlo1[0-2].wav audio/allison10.wav --adapt", 1);
    CHECK(folder.updates_of("carlo").size() == 3);
    const std::string learnt = folder.scores_of("carlo");
    speakers::Database(folder / "earmark.db").run("UPDATE states SET bytes = 'damaged'");
    CHECK(folder.scores_of("carlo") == learnt);
  }
}

TEST_CASE("undo keeps a last enrolment, and other people's updates") {
  const VoiceArchive folder;
  CHECK_HAS(folder.refused("earmark speakers undo allison 1"), "has no update 1");
  CHECK_HAS(folder.refused("earmark speakers undo carlo 1 2"), "only enrolment");
  CHECK(table_rows(folder.ok("earmark speakers history carlo")).size() == 2);
  CHECK_HAS(folder.refused("earmark speakers undo carlo first"), "not an id");
}

TEST_CASE("only enroll makes a database, which is private and keeps its system") {
  const VoiceArchive folder("afrl2006");
  using std::filesystem::perms;
  CHECK(status(folder / "earmark.db").permissions() == (perms::owner_read | perms::owner_write));
  for (const std::string command :
       {"verify carlo audio/carlo1.wav", "scan calls", "speakers list"}) {
    CHECK_HAS(folder.refused("earmark " + command + " --db absent.db"), "no such database");
  }
  CHECK_FALSE(exists(folder / "absent.db"));

  const std::string other = " --system " + miniature_system("limsi2004");
  for (const std::string command : {"verify carlo", "enroll ivr", "scan"}) {
    CHECK_HAS(folder.refused(fmt::format("earmark {} audio/ivr1.wav{}", command, other)),
              "incompatible");
  }
  const std::string before = folder.scores_of("carlo");
  folder.ok(fmt::format(
      "earmark calibrate --system {} {} --key {}/eval/trials.key --out new.system",
      miniature_system("afrl2006"), miniature_lists("eval"), miniature().path().string()));
  const std::string after = folder.scores_of("carlo", "--system new.system");
  CHECK(column_of(after, "score") == column_of(before, "score"));
  CHECK(column_of(after, "chance") != column_of(before, "chance"));
  CHECK(folder.scores_of("carlo") == before);
  folder.ok("earmark speakers use new.system && rm new.system");
  CHECK(folder.scores_of("carlo") == after);
}

TEST_CASE("a foreign, damaged or newer database is named as such and left as it is") {
  const VoiceArchive folder;
  const std::string good = folder.read("earmark.db");
  const auto altered = [&](const char* change) {
    folder.write("altered.db", good);
    speakers::Connection(folder / "altered.db").run_script(change);
    return folder.read("altered.db");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Notes that somebody would rather not lose.\n", "not an earmark database"},
      {altered("PRAGMA application_id = 7"), "another program's"},
      {altered("PRAGMA user_version = 99"), "use a newer earmark"},
      {good.substr(0, good.size() / 2), "damaged"},
      {altered("UPDATE system SET bytes = substr(bytes, 1, 5000)"), "damaged"},
      {altered("DROP TABLE journal; DELETE FROM states"), "damaged"},
      {altered("DELETE FROM states; UPDATE prints SET bytes = substr(bytes, 1, 99)"), "damaged"}};
  for (const auto& bad : cases) {
    folder.write("bad.db", bad.first);
    for (const std::string command : {"enroll carlo", "verify carlo", "scan"}) {
      CHECK_HAS(folder.refused("earmark " + command + " audio/carlo10.wav --db bad.db"),
                bad.second);
      if (command != "scan") CHECK(folder.read("bad.db") == bad.first);
    }
  }
}

TEST_CASE("processes that share a database lose no update") {
  const VoiceArchive folder;
  folder.add_calls("carlo1[0-2] allison1[0-2]");
  const std::string reported = folder.ok(
      "for n in 1 2; do earmark scan calls --adapt 2>&1 >hits$n.tsv & done; "
      "for n in 4 5 6 7; do earmark verify carlo audio/carlo$n.wav --adapt --set "
      "accept.threshold=-9 & "
      "earmark enroll ivr audio/ivr$n.wav --force & done; wait");
  std::vector<std::string> updates = folder.updates_of("carlo");
  for (const std::string& path : folder.updates_of("allison")) updates.push_back(path);
  const std::string_view took = "Models took ";
  CHECK(updates.size() == 4 + std::stoul(reported.substr(reported.find(took) + took.size())) +
                              std::stoul(reported.substr(reported.rfind(took) + took.size())));
  CHECK(updates.size() > 6);
  CHECK(std::set(updates.begin(), updates.end()).size() == updates.size());
  CHECK(table_rows(folder.ok("earmark speakers history ivr")).size() == 4);
  const std::string learnt = folder.scores_of("carlo");
  speakers::Database(folder / "earmark.db").run("DELETE FROM states");
  CHECK(folder.scores_of("carlo") == learnt);
}

TEST_CASE("remove leaves nothing of a person in the file, the cohort included") {
  const VoiceArchive folder("default");
  folder.add_calls("*");
  const std::string hits = folder.ok("earmark scan calls --adapt");
  CHECK(column_of(hits, "speaker").contains("carlo"));
  std::vector<std::string> traces{"carlo"};
  {
    speakers::Database database(folder / "earmark.db");
    const graph::System fitted = stored_fit(database, database.system("")).value();
    REQUIRE(speakers::people_in(fitted) >= 4);
    // The cohort's part ends with its people.
    const std::string part =
        fitted.part_bytes(fitted.pipeline.nodes[fitted.pipeline.snapshot_cut()]);
    traces.push_back(part.substr(part.size() - 32));
    speakers::Rows rows = database.query(
        "SELECT substr(bytes, 500, 64) FROM prints JOIN journal ON id = entry WHERE speaker = 1 "
        "UNION SELECT sound FROM journal WHERE speaker = 1");
    for (std::string trace; rows.next(trace);) traces.push_back(trace);
  }
  for (const std::string& trace : traces)
    CHECK(folder.read("earmark.db").find(trace) != std::string::npos);

  folder.ok("earmark speakers remove carlo");
  const std::string file = folder.read("earmark.db");
  for (const std::string& trace : traces) CHECK(file.find(trace) == std::string::npos);
  CHECK(folder.ok("ls earmark.db*") == "earmark.db\n");
  speakers::Database database(folder / "earmark.db");
  CHECK(!stored_fit(database, database.system("")));
  CHECK(column_of(folder.ok("earmark scan calls"), "speaker") == std::set<std::string>{"allison"});
}

}  // namespace earmark::testing
