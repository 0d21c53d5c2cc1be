#include <doctest/doctest.h>
#include <fmt/core.h>

#include "nodes/audio/write_wav.hpp"
#include "nodes/numeric/random.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {
namespace {

std::string models_in(const VoiceArchive& folder) {
  return folder.ok("earmark speakers history carlo && earmark speakers history allison") +
         folder.scores_of("carlo") + folder.scores_of("allison");
}

/// A shell command that waits, for a minute at most, until another succeeds.
std::string once(const std::string& condition) {
  return fmt::format("for i in $(seq 1200); do {} && break; sleep 0.05; done; ", condition);
}

}  // namespace

TEST_CASE("after kills and a full disk, the same command ends as a clean run does") {
  const VoiceArchive folder;
  folder.add_calls("*[0-7] *1[0-4]");
  audio::Waveform talk = VoiceArchive::joined({"carlo14", "allison14", "carlo13", "allison13"});
  talk.samples.insert(talk.samples.begin() + 120'000, 290 * 8000, 0.0F);
  audio::write_wav(folder / "calls/b-long.wav", talk);
  const std::string scan = "earmark scan calls --adapt --out hits.tsv";
  folder.ok("cp earmark.db enrolled.db && " + scan);
  const std::string expected = folder.read("hits.tsv") + models_in(folder);
  REQUIRE(folder.updates_of("carlo").size() > 8);

  SUBCASE("kills") {
    folder.ok("cp enrolled.db earmark.db && rm hits.tsv");
    numeric::Random random(1);
    int kills = 0;
    for (double longest_s = 0.01;; longest_s *= 1.3, ++kills) {
      const std::string command =
          fmt::format("timeout -s {} {:.3f} {} --threads {}", kills % 3 == 0 ? "INT" : "KILL",
                      random.uniform(longest_s / 2, longest_s), scan, 1 + random.below(4));
      const int status = folder.run(command).status;
      if (status == 0) break;
      REQUIRE(status >= 124);
    }
    CHECK(kills > 3);
  }
  SUBCASE("a full disk") {
    folder.ok("cp enrolled.db earmark.db && rm hits.tsv");
    const auto blocks = (file_size(folder / "earmark.db") + 1'000'000) / 512;
    CHECK_HAS(folder.refused(fmt::format("trap '' XFSZ; ulimit -f {}; {}", blocks, scan)),
              "make room");
    CHECK_FALSE(exists(folder / "hits.tsv"));
    folder.ok(scan);
  }
  CHECK(folder.read("hits.tsv") + models_in(folder) == expected);
}

TEST_CASE("in 1,000 files, each of 100 bad ones has its own cause and changes no other's score") {
  const VoiceArchive folder("default");
  const audio::Waveform speech =
      VoiceArchive::joined({"carlo10", "allison10", "ivr10", "carlo11", "june10", "allison11"});
  const std::string wav = audio::wav_bytes({&speech, 1});
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "is empty"},
      {wav.substr(0, 44), "no samples"},
      {std::string(2000, 'x'), "is not audio"},
      {"NIST_1A\n   1024\nchannel_count -i 1\nend_head\n" + std::string(2000, ' '), "sample_rate"},
      {wav.substr(0, 22) + std::string(2, '\0') + wav.substr(24, 2000), "channel"}};
  const auto name_of = [](std::size_t number) { return fmt::format("calls/{:04}.wav", number); };
  for (std::size_t number = 0; number < 1000; ++number) {
    if (number % 10 == 3) continue;
    const auto start = speech.samples.begin() + static_cast<std::ptrdiff_t>(number * 300);
    audio::write_wav(folder / name_of(number), audio::Waveform{8000, {start, start + 12'000}});
  }
  const std::string scan = "earmark scan calls --adapt --false-alarm-rate 1";
  folder.ok("earmark speakers remove allison");
  const std::string expected = folder.ok("cp earmark.db enrolled.db && " + scan);
  CHECK(table_rows(expected).size() > 800);

  for (std::size_t bad = 0; bad < 100; ++bad)
    folder.write(name_of(10 * bad + 3), faults[bad % 5].first);
  const Outcome outcome = folder.run("cp enrolled.db earmark.db && " + scan);
  CHECK(outcome.status == 3);
  CHECK(outcome.out == expected);
  CHECK_HAS(outcome.err, "100 failed");
  for (std::size_t bad = 0; bad < 100; ++bad) {
    const std::size_t start = outcome.err.find("failed: " + name_of(10 * bad + 3));
    REQUIRE(start != std::string::npos);
    CHECK_HAS(outcome.err.substr(start, outcome.err.find('\n', start) - start),
              faults[bad % 5].second);
  }
}

TEST_CASE("a quiet file scores the same alone and beside a loud one") {
  const VoiceArchive folder;
  folder.add_calls("allison10");
  folder.ok("sox -R audio/carlo10.wav calls/carlo10.wav vol 0.03 && cp earmark.db enrolled.db");
  const std::string alone = folder.ok("earmark scan calls/carlo10.wav");
  CHECK(table_rows(alone).size() == 1);
  CHECK(table_rows(folder.ok("cp enrolled.db earmark.db && earmark scan calls")).back() ==
        table_rows(alone).at(0));
}

TEST_CASE("--follow takes files as they settle, and redoes one that grows") {
  const VoiceArchive folder;
  folder.add_calls("allison10");
  audio::write_wav(folder / "grown.wav", VoiceArchive::joined({"carlo10", "carlo11"}));
  const Outcome outcome = folder.run(
      "earmark scan calls --follow --settle 0.1 --adapt --out calls/hits.tsv & scan=$!; " +
      once("grep -qs allison calls/hits.tsv") +
      "cp audio/carlo10.wav calls/new.wav; cp audio/ivr10.wav calls; " +
      once("grep -q carlo calls/hits.tsv") +
      "grep carlo calls/hits.tsv >short; cp grown.wav calls/new.wav; " +
      once("! grep -qFf short calls/hits.tsv") + "earmark enroll ivr audio/ivr[89].wav; " +
      once("grep -q ^ivr calls/hits.tsv") + "kill -INT $scan; wait $scan");
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.err, "Searched 3 recordings");
  std::map<std::string, double> ends_s;
  for (const TableRow& hit : table_rows(folder.read("calls/hits.tsv"))) {
    CHECK(ends_s.emplace(hit.at("speaker"), std::stod(hit.at("end"))).second);
  }
  CHECK(ends_s.size() == 3);
  CHECK(ends_s["carlo"] > 13);
  const auto history = table_rows(folder.ok("earmark speakers history carlo"));
  REQUIRE(history.size() == 3);
  CHECK(std::stod(history[2].at("end")) == ends_s["carlo"]);
  CHECK_HAS(folder.refused("earmark scan absent --follow"), "needs a folder");
}

TEST_CASE("--follow tries a file again once the cause of its failure has passed") {
  const VoiceArchive folder;
  folder.ok("mkdir calls bin; ffmpeg -v error -i audio/carlo10.wav -c:a flac calls/a.mkv");
  const Outcome outcome = folder.run(
      "PATH=$PWD/bin $(command -v earmark) scan calls --follow --settle 0 --out hits 2>err & "
      "scan=$!; " +
      once("grep -qs 'install ffmpeg' err") + "ln -s $(command -v ffmpeg) bin; " +
      once("grep -qs carlo hits") + "kill -INT $scan; wait $scan");
  CHECK(outcome.status == 0);
  CHECK_HAS(folder.read("hits"), "carlo\tcalls/a.mkv");
}

}  // namespace earmark::testing
