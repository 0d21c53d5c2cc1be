#include "apps/search/speakers/cohort.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "apps/search/scan/judge.hpp"
#include "nodes/loading.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/locations.hpp"

namespace earmark::testing {
namespace {

std::size_t people_met_in(const VoiceArchive& folder) {
  speakers::Database database(folder / "earmark.db");
  const graph::System system = database.system("");
  return speakers::people_in(stored_fit(database, system).value_or(system));
}

/// Scans `calls` with --adapt in batches of twenty voices. Returns nothing if it is cut short,
/// which it is after so many arrivals.
std::string scan_in_batches(const VoiceArchive& folder, std::size_t most_arrivals) {
  speakers::Database database(folder / "earmark.db");
  speakers::Database walk_database(database.path());
  const graph::Resources resources;
  const graph::System system = database.system("");
  std::string hits;
  scan::Findings findings(
      scan::HitFormat(scan::HitFormat::Kind::tsv, false), scan::Findings::Keep::nothing,
      [&](std::string_view lines) { hits += lines; }, graph::no_observer());
  scan::Judge judge(database, system,
                    {.adapts = true, .batch = {.least_voices = 20, .least_speech_s = 0}},
                    resources);
  scan::Ledger ledger(walk_database, judge.begin(findings));
  std::mutex mutex;
  std::size_t count = 0;
  extract_voices(
      {folder / "calls"}, speakers::Extractor(system, graph::no_observer()), resources,
      scan::ExtractionHooks{.first_needed =
                                [&](const scan::Recording& recording) {
                                  const std::lock_guard lock(mutex);
                                  return ledger.first_needed(recording);
                                },
                            .take =
                                [&](std::vector<scan::Arrival> arrivals) {
                                  arrivals.resize(std::min(arrivals.size(), most_arrivals - count));
                                  count += arrivals.size();
                                  judge.take(std::move(arrivals));
                                },
                            .should_stop = [] { return false; }});
  if (count == most_arrivals) return {};
  judge.finish();
  return hits;
}

}  // namespace

TEST_CASE("the cohort grows with each scan and serves verify, until --refit") {
  const VoiceArchive folder("default");
  const auto scores = [&] { return folder.run("earmark verify carlo audio/june15.wav").out; };
  const std::string plain = scores();
  folder.add_calls("carlo10 allison10");
  CHECK_HAS(folder.run("earmark scan calls").err, "too few people were met");
  CHECK(people_met_in(folder) == 2);
  CHECK(scores() == plain);

  folder.add_calls("*[0-4]");
  folder.ok("earmark scan calls --no-fit");
  CHECK(people_met_in(folder) == 2);
  folder.ok("earmark scan calls");
  CHECK(people_met_in(folder) >= 5);
  CHECK(people_met_in(folder) <= 15);
  CHECK(scores() != plain);

  CHECK(folder.run("earmark scan calls/carlo10.wav --refit").err.find("earlier scans") ==
        std::string::npos);
  CHECK(people_met_in(folder) == 1);
  CHECK(scores() == plain);
}

TEST_CASE("a voice without neighbours is judged again once it has some, without its audio") {
  const VoiceArchive folder("default");
  folder.add_calls("carlo1[0-5]");
  folder.ok("earmark scan calls --adapt");
  CHECK(folder.updates_of("carlo").empty());
  folder.ok("mv calls away && earmark scan --adapt audio/[aimj]*.wav");
  CHECK(!folder.updates_of("carlo").empty());
  for (const std::string& path : folder.updates_of("carlo")) CHECK_HAS(path, "calls/carlo1");
}

TEST_CASE("a scan of someone's own folder does not make verify lose them") {
  const VoiceArchive folder("default");
  const std::string clips = " /usr/share/asterisk/sounds/it_IT_m_Carlo/vm-*.wav";
  const auto count = [&](const std::string& decision) {
    return std::ranges::count(table_rows(folder.run("earmark verify carlo" + clips).out), decision,
                              [](const TableRow& row) { return row.at("decision"); });
  };
  const auto before = count("match");
  CHECK(before > 20);
  folder.ok("earmark scan" + clips);
  CHECK(count("match") >= before);
  CHECK(count("no-match") <= 25);
}

TEST_CASE("a scan of several batches gives the same hits and models wherever it is cut short") {
  const VoiceArchive folder("default");
  folder.add_calls("*");
  folder.ok("cp earmark.db fresh.db");
  const std::string hits = scan_in_batches(folder, SIZE_MAX);
  CHECK_HAS(hits, "carlo\t");
  const std::vector<std::string> updates = folder.updates_of("carlo");
  CHECK(!updates.empty());
  for (const std::size_t arrivals : {30, 39, 50, 81, 155}) {
    CAPTURE(arrivals);
    folder.ok("cp fresh.db earmark.db");
    CHECK(scan_in_batches(folder, arrivals).empty());
    CHECK(scan_in_batches(folder, SIZE_MAX) == hits);
    CHECK(folder.updates_of("carlo") == updates);
  }
}

TEST_CASE("remove takes the people met out of a fitted system in the database") {
  const VoiceArchive folder("default");
  folder.ok("earmark speakers use " + miniature_fitted_starter());
  CHECK(people_met_in(folder) >= 4);
  folder.ok("earmark speakers remove carlo");
  speakers::Database database(folder / "earmark.db");
  CHECK(database.system("").fingerprint() == load_system("").fingerprint());
}

}  // namespace earmark::testing
