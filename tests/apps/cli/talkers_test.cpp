#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::testing {
namespace {

audio::Waveform carlo_says(double seconds, double start_s) {
  return spoken("it_IT_m_Carlo", seconds, start_s);
}
audio::Waveform june_says(double seconds, double start_s) {
  return spoken("fr_CA_f_June", seconds, start_s);
}
audio::Waveform ivr_says(double seconds, double start_s) {
  return spoken("ru_RU_f_IvrvoiceRU", seconds, start_s);
}
audio::Waveform allison_greets() { return spoken("en_US_f_Allison", 6); }

/// A folder in which to use the starter system.
struct CallCentre : Scratch {
  void record(const std::string& name, std::initializer_list<audio::Waveform> parts) const {
    audio::write_wav(write(name, ""), one_after_another(parts));
  }
  Outcome expect(int status, const std::string& command) const {
    Outcome outcome = run(command);
    INFO(command, "\n", outcome.out, outcome.err);
    REQUIRE(outcome.status == status);
    return outcome;
  }
  std::vector<TableRow> rows(const std::string& command, int status = 0) const {
    return table_rows(expect(status, command).out);
  }
  /// Music to 4 s, then Carlo to 12, June to 18, Carlo to 26 and June to 32.
  void record_dialogue() const {
    record("call.wav",
           {hold_music(4), carlo_says(8, 0), june_says(6, 0), carlo_says(8, 8), june_says(6, 6)});
  }
  void enrol_carlo() const {
    record("carlo.wav", {carlo_says(30, 170)});
    expect(0, "earmark enroll carlo carlo.wav");
  }
};

bool is_near(const std::string& cell, double time_s) {
  return std::abs(std::stod(cell) - time_s) < 0.7;
}

TEST_CASE("diarize says who spoke when, across windows, and names those it knows") {
  const CallCentre folder;
  folder.record_dialogue();
  folder.enrol_carlo();
  std::string options, name;
  SUBCASE("strangers") {}
  SUBCASE("in windows") { options = "--set window.length_s=15"; }
  SUBCASE("with a count, in windows") { options = "--set window.length_s=15 --speakers 2"; }
  SUBCASE("named") { options = "--db earmark.db", name = "carlo"; }
  const auto rows =
      folder.rows("earmark diarize call.wav --format tsv --talk-time times.tsv " + options);
  const std::vector<double> changes_s{4, 12, 18, 26, 32};
  double carlo_s = 0;
  for (const TableRow& row : rows) {
    const double start_s = std::stod(row.at("start")), end_s = std::stod(row.at("end"));
    const auto next = std::ranges::upper_bound(changes_s, (start_s + end_s) / 2);
    const bool is_carlo = (next - changes_s.begin()) % 2 == 1;
    CHECK(start_s > 3.5);
    CHECK(row.at("voice") == (is_carlo ? "1" : "2"));
    CHECK(row.at("speaker") == (is_carlo ? name : ""));
    carlo_s += is_carlo ? end_s - start_s : 0;
  }
  CHECK(std::abs(carlo_s - 16) < 1);
  const auto times = table_rows(folder.read("times.tsv"));
  REQUIRE(times.size() == 2);
  CHECK(is_near(times[0].at("talk_s"), carlo_s));
}

TEST_CASE("diarize writes the format that --out ends like, and keeps a name as text") {
  const CallCentre folder;
  folder.record_dialogue();
  folder.record("carlo.wav", {carlo_says(30, 170)});
  folder.expect(
      0, "earmark enroll '<b>C & D' carlo.wav && mkdir -p in/day && cp call.wav 'in/day/a b.wav'");
  const auto written = [&](const std::string& out) {
    folder.expect(0, "earmark diarize in --db earmark.db --out " + out);
    return folder.read(out);
  };
  CHECK_HAS(written("x.rttm"), "SPEAKER day/a_b 1 ");
  CHECK_HAS(folder.read("x.rttm"), " <NA> <NA> voice2 <NA> <NA>\n");
  CHECK_HAS(written("x.jsonl"), R"({"voice":2,"speaker":null,"path":"in/day/a b.wav","side":"A")");
  CHECK(written("x.srt").starts_with("1\n00:00:0"));
  CHECK_HAS(folder.read("x.srt"), "\n‹b›C & D\n\n2\n00:00:1");
  CHECK(written("x.vtt").starts_with("WEBVTT\n\n00:00:0"));
  CHECK_HAS(folder.read("x.vtt"), "\n<v &lt;b&gt;C &amp; D>&lt;b&gt;C &amp; D\n\n");
  CHECK_HAS(written("x.txt"), "\t<b>C & D\n");
  CHECK_HAS(folder.expect(2, "earmark diarize in --out x.doc").err, "no format ends in .doc");
  CHECK_HAS(folder.expect(2, "earmark diarize in carlo.wav --out y.srt").err, "give a folder");
  folder.expect(
      0, "earmark diarize in carlo.wav --format srt --out all && ls all/carlo.srt all/day/a_b.srt");
  CHECK(column_of(folder.expect(0, "earmark diarize in --speakers 3 --format tsv").out, "voice")
            .size() == 3);
  CHECK_HAS(folder.expect(3, "earmark diarize absent.wav call.wav").out, "SPEAKER call 1 ");
}

TEST_CASE("enroll asks which voice of a mixed call, and takes the one that is named") {
  const CallCentre folder;
  folder.record_dialogue();
  const std::string question = folder.expect(2, "earmark enroll june call.wav").err;
  CHECK_HAS(question, "holds 2 voices, so say with --voice N");
  CHECK_HAS(question, "To listen to voice 2: ffplay");
  CHECK(!exists(folder / "earmark.db"));
  CHECK_HAS(folder.expect(2, "earmark enroll june call.wav --voice 3").err, "none is voice 3");
  CHECK_HAS(folder.expect(0, "earmark enroll june call.wav --voice 2").err,
            "left out 1 other voice");
  folder.record("june.wav", {june_says(20, 100)});
  folder.record("carlo.wav", {carlo_says(20, 100)});
  // Six seconds of enrolment, with no neighbours, are too little for the default rate.
  folder.expect(0, "earmark verify june june.wav --false-alarm-rate 0.1");
  folder.expect(1, "earmark verify june carlo.wav --false-alarm-rate 0.1");
}

TEST_CASE("enroll takes a voice that has nearly all the talk, and never music") {
  const CallCentre folder;
  folder.record("most.wav", {june_says(4, 0), carlo_says(45, 0)});
  CHECK_HAS(folder.expect(0, "earmark enroll carlo most.wav").err, "took voice 2, as nearly all");
  folder.record("held.wav", {hold_music(10), june_says(20, 20)});
  CHECK_HAS(folder.expect(0, "earmark enroll june held.wav").err, "left out music");
  CHECK(is_near(folder.rows("earmark speakers history june").at(0).at("start"), 10));
  folder.record("music.wav", {hold_music(30)});
  CHECK_HAS(folder.expect(2, "earmark enroll tune music.wav").err, "no speech");
}

TEST_CASE("enroll takes the one live voice that mixed calls share, and asks if they share two") {
  const CallCentre folder;
  folder.record("a.wav", {allison_greets(), june_says(20, 0), carlo_says(25, 0)});
  folder.record("b.wav", {allison_greets(), carlo_says(25, 30), ivr_says(20, 0)});
  folder.record("c.wav", {carlo_says(25, 60), june_says(20, 30)});
  CHECK_HAS(folder.expect(2, "earmark enroll carlo a.wav c.wav").err, "is unclear");
  folder.expect(0, "earmark enroll carlo a.wav b.wav");
  const auto history = folder.rows("earmark speakers history carlo");
  REQUIRE(history.size() == 2);
  CHECK(is_near(history[0].at("start"), 26));
  CHECK(is_near(history[1].at("end"), 31));
}

TEST_CASE("verify compares each voice, and allows for their number") {
  const CallCentre folder;
  folder.enrol_carlo();
  folder.record_dialogue();
  CHECK_HAS(folder.expect(0, "earmark verify carlo call.wav").err, "the likeliest, voice 1");
  const audio::Waveform two = one_after_another({carlo_says(12, 0), silence(3), june_says(12, 0)});
  folder.record("two.wav", {two});
  folder.record("three.wav", {two, spoken("it_IT_f_Menardi", 15)});
  const auto rows = table_rows(folder.run("earmark verify carlo two.wav three.wav").out);
  REQUIRE(rows.at(0).at("score") == rows.at(1).at("score"));
  CHECK(std::stod(rows[1].at("chance")) / std::stod(rows[0].at("chance")) == doctest::Approx(1.5));
}

TEST_CASE("a scan leaves out a greeting that recurs, says so once, and searches it on request") {
  const CallCentre folder;
  const VoiceArchive enrolled;
  for (const char* name : {"earmark.db", "fresh.db"})
    copy_file(enrolled / "earmark.db", folder / name);
  const audio::Waveform greeting = spoken("en_US_f_Allison", 12);
  for (int call = 0; call < 4; ++call) {
    folder.record(fmt::format("calls/{}.wav", call),
                  {silence(0.013 * call), greeting, carlo_says(20, 20 * call)});
  }
  folder.expect(0, "cp calls/3.wav calls/4.wav");
  const auto found = [](const std::string& hits, const std::string& name) {
    std::set<std::string> paths;
    for (const TableRow& row : table_rows(hits)) {
      if (row.at("speaker") == name) paths.insert(row.at("path"));
    }
    return paths.size();
  };
  const Outcome whole = folder.expect(0, "earmark scan calls --no-fit");
  CHECK(found(whole.out, "carlo") == 5);
  CHECK(found(whole.out, "allison") == 1);
  CHECK_HAS(whole.err, "Left a recorded prompt out of 4 recordings");
  CHECK(whole.err.find("recorded prompt") == whole.err.rfind("recorded prompt"));
  CHECK(found(folder.expect(0, "earmark scan calls --no-fit --keep-prompts").out, "allison") == 5);

  INFO("a scan that goes on from another knows what that one met");
  folder.expect(0, "earmark scan calls/0.wav --no-fit --db fresh.db");
  CHECK(folder.expect(0, "earmark scan calls --no-fit --db fresh.db --threads 1").out == whole.out);
}

TEST_CASE("score is not swayed by a greeting or music that strangers share") {
  const CallCentre folder;
  audio::Waveform opening;
  SUBCASE("a greeting") { opening = spoken("en_US_f_Allison", 20); }
  SUBCASE("music") { opening = hold_music(40); }
  folder.record("a.wav", {opening, june_says(8, 0)});
  folder.record("b.wav", {opening, carlo_says(8, 0)});
  folder.write("pairs.tsv", "0 a.wav b.wav\n");
  const TableRow whole = folder.rows("earmark score --trials pairs.tsv --whole-segments").at(0);
  const TableRow live = folder.rows("earmark score --trials pairs.tsv").at(0);
  CHECK(std::stod(live.at("score")) < std::stod(whole.at("score")) - 3);
  CHECK(live.at("decision") != "match");
}

TEST_CASE("confirming a match that holds two talkers teaches the model only the speaker's turns") {
  const CallCentre folder;
  folder.enrol_carlo();
  folder.record("call.wav", {june_says(6, 0), carlo_says(30, 0)});
  folder.expect(0, "earmark scan call.wav --no-fit --set talkers.speakers=1");
  const TableRow match = folder.rows("earmark speakers matches carlo").at(0);
  REQUIRE(is_near(match.at("start"), 0));
  folder.expect(0, "earmark speakers confirm carlo " + match.at("match"));
  CHECK(is_near(folder.rows("earmark speakers history carlo").at(1).at("start"), 6));
}

}  // namespace
}  // namespace earmark::testing
