#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::testing {

TEST_CASE("the neural system finds a caller with the embeddings that told the talkers apart" *
          doctest::skip(!has_reference_dir())) {
  const Scratch folder;
  const auto carlo = [](double start_s) { return spoken("it_IT_m_Carlo", 6, start_s); };
  const auto june = [](double start_s) { return spoken("fr_CA_f_June", 6, start_s); };
  audio::write_wav(folder.write("carlo.wav", ""), spoken("it_IT_m_Carlo", 20, 170));
  audio::write_wav(folder.write("call.wav", ""),
                   one_after_another({hold_music(4), carlo(0), june(0), carlo(6), june(6)}));
  const auto output_of = [&](const std::string& command) {
    const Outcome outcome = folder.run(
        fmt::format("export EARMARK_MODELS='{}/models'; {}", reference_dir().string(), command));
    INFO(command, "\n", outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  };

  for (const std::string options : {"", "--set window.length_s=16"}) {
    CHECK(output_of("earmark diarize call.wav --system neural " + options +
                    " | cut -d' ' -f8 | uniq") == "voice1\nvoice2\nvoice1\nvoice2\n");
  }

  output_of("earmark enroll carlo carlo.wav --system neural --db carlo.db");
  const auto embeds_again = [&](const std::string& options) {
    const std::vector<TableRow> hits = table_rows(output_of(
        "cp carlo.db earmark.db && earmark scan call.wav --false-alarm-rate 1 --trace trace.json " +
        options));
    REQUIRE_FALSE(hits.empty());
    const TableRow best =
        std::ranges::max(hits, {}, [](const TableRow& hit) { return std::stod(hit.at("score")); });
    const double start_s = std::stod(best.at("start")), end_s = std::stod(best.at("end"));
    CHECK(((start_s > 3 && end_s < 11) || (start_s > 15 && end_s < 23)));
    return folder.read("trace.json").find("\"embedding\"") != std::string::npos;
  };
  CHECK_FALSE(embeds_again(""));
  CHECK(embeds_again("--set talkers.reuse_embeddings=false"));
}

}  // namespace earmark::testing
