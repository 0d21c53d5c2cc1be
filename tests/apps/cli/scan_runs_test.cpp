#include <doctest/doctest.h>

#include "apps/search/scan/search.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {

TEST_CASE("a stranger's run in a matched voice is neither reported nor learnt") {
  const VoiceArchive folder;
  speakers::Database database(folder / "earmark.db");
  const graph::System system = database.system("");
  const speakers::Printer printer(system, graph::no_observer());
  const speakers::Comparer comparer(system, graph::Feedback::gated, graph::no_observer());
  speakers::Models models(database, comparer);
  models.load(database.speakers());
  database.run("INSERT INTO files(id) VALUES(1)");
  const auto print = [&](const std::vector<std::string>& calls) {
    return *printer.take(VoiceArchive::joined(calls)).print;
  };

  for (const std::string second : {"ivr10", "carlo13"}) {
    const bool is_carlo = second == "carlo13";
    const scan::Recording recording{.path = second, .content = second};
    const scan::Voice voice{.runs = {{{{0, 25}}, print({"carlo10", "carlo11", "carlo12"})},
                                     {{{40, 48}}, print({second})}},
                            .sound = second,
                            .print = print({"carlo10", "carlo11", "carlo12", second})};
    const scan::Candidate candidate{&recording, &voice, 1, is_carlo ? 1 : 0};
    scan::Search search(database, comparer, models, 2, 0.01, graph::no_observer());
    search.run({&candidate, 1});
    const speakers::Match match = best_matches(database, 1, candidate.stretch, 2).at(0);
    CHECK(match.name == "carlo");
    CHECK(match.decision(2, 0.01) == scoring::Verdict::match);
    CHECK(match.origin.turns.size() == (is_carlo ? 2 : 1));
    CHECK(search.updates() == (is_carlo ? 1 : 0));
  }
}

}  // namespace earmark::testing
