#include <doctest/doctest.h>

#include "apps/search/scan/search.hpp"
#include "apps/search/speakers/excerpts.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {

TEST_CASE("a stranger's passage in a matched voice is neither reported nor learnt") {
  const VoiceArchive folder;
  speakers::Database database(folder / "earmark.db");
  const graph::System system = database.system("");
  const speakers::Extractor extractor(system, graph::no_observer());
  const speakers::Scorer scorer(system, graph::Feedback::gated, graph::no_observer());
  speakers::Models models(database, scorer);
  models.load(database.speakers());
  database.run("INSERT INTO files(id) VALUES(1)");
  const auto voiceprint = [&](const std::vector<std::string>& calls) {
    return *speakers::extract_sample(
                {{.samples = std::make_shared<audio::Waveform>(VoiceArchive::joined(calls))},
                 "",
                 {},
                 "",
                 "",
                 /*is_trusted=*/true},
                extractor)
                .voiceprint;
  };

  for (const std::string second : {"ivr10", "carlo13"}) {
    const bool is_carlo = second == "carlo13";
    const scan::Recording recording{.path = second, .content = second};
    const scan::Voice voice{.passages = {{{{0, 25}}, voiceprint({"carlo10", "carlo11", "carlo12"})},
                                         {{{40, 48}}, voiceprint({second})}},
                            .audio_hash = second,
                            .voiceprint = voiceprint({"carlo10", "carlo11", "carlo12", second}),
                            .speech_s = 33};
    const scan::Candidate candidate{&recording, &voice, 1, is_carlo ? 1 : 0};
    scan::SearchTally tally;
    scan::Search search(database, scorer, models, 2, tally, graph::no_observer());
    search.score_ahead({&candidate, 1});
    search.settle(0, 1);
    const speakers::Match match = best_matches(database, 1, candidate.window, 2).at(0);
    CHECK(match.name == "carlo");
    CHECK(match.decision(2, {0.01}) == scoring::Verdict::match);
    CHECK(match.origin.turns.size() == (is_carlo ? 2 : 1));
    CHECK(tally.updates == (is_carlo ? 1 : 0));
  }
}

}  // namespace earmark::testing
