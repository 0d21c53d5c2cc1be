#include <doctest/doctest.h>

#include <sstream>

#include "graph/files.hpp"
#include "graph/pipeline_text.hpp"
#include "nodes/api/recogniser.hpp"
#include "nodes/audio/load.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/locations.hpp"

namespace earmark::testing {
namespace {

const std::array<std::string, 2> fixture_probes{
    "/usr/share/asterisk/sounds/it_IT_m_Carlo/demo-congrats.wav",
    "/usr/share/asterisk/sounds/fr_CA_f_June/demo-congrats.wav"};

std::string fixture_path(const std::string& name) {
  return source_dir() / "tests/fixtures/0.1.0" / name;
}

std::string fixture(const std::string& name) {
  return graph::read_file(fixture_path(name), 1 << 20);
}

/// Every cell that the release printed is there. Numbers may differ as between two processors.
void check_same_table(const std::string& printed, const std::string& name) {
  INFO(name, "\n", printed);
  const auto now = table_rows(printed);
  const auto then = table_rows(fixture(name));
  REQUIRE(now.size() == then.size());
  for (std::size_t i = 0; i < now.size(); ++i) {
    for (const auto& cell : then[i]) {
      const std::string& text = now[i].at(cell.first);
      if (text != cell.second) {
        CHECK(std::stod(text) == doctest::Approx(std::stod(cell.second)).epsilon(0.01));
      }
    }
  }
}

}  // namespace

TEST_CASE("the first release's systems and saved speakers give the scores that they gave") {
  for (const std::string pipeline : {"default", "afrl2006", "limsi2004"}) {
    CAPTURE(pipeline);
    const graph::System stored = load_system(fixture_path(pipeline + ".system"));
    CHECK_HAS(to_toml(stored.pipeline), "diarization.");
    for (const graph::System& system : {stored, read_system(system_to_bytes(stored), "a copy")}) {
      const api::Recogniser recogniser(system);
      const api::Speaker speaker = recogniser.load(fixture(pipeline + ".speaker"));
      std::istringstream scores(fixture(pipeline + ".scores"));
      for (const std::string& probe : fixture_probes) {
        double score = 0;
        REQUIRE(static_cast<bool>(scores >> score));
        CHECK(recogniser.score(speaker, recogniser.prepare(audio::load({probe}, 8000))).score ==
              doctest::Approx(score).epsilon(0.01));
      }
    }
  }
}

TEST_CASE("the first release's database opens whole, and can be searched and corrected") {
  const VoiceArchive folder;
  folder.write("earmark.db", fixture("speakers.db"));
  check_same_table(folder.ok("earmark speakers list"), "list.tsv");
  check_same_table(folder.ok("earmark speakers matches"), "matches.tsv");
  for (const std::string name : {"carlo", "june"}) {
    check_same_table(folder.ok("earmark speakers history --all " + name), name + "-history.tsv");
  }
  check_same_table(folder.run("earmark verify carlo " + graph::join(fixture_probes, " ")).out,
                   "verify.tsv");

  folder.ok("earmark speakers undo carlo 5 && earmark speakers reject june 13");
  CHECK(column_of(folder.ok("earmark scan --no-fit " + graph::join(fixture_probes, " ")),
                  "speaker") == std::set<std::string>{"carlo", "june"});
}

}  // namespace earmark::testing
