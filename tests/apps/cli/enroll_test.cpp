#include <doctest/doctest.h>
#include <fmt/core.h>

#include "nodes/audio/write_wav.hpp"
#include "tests/apps/cli/voice_archive.hpp"

namespace earmark::testing {

TEST_CASE("verify gives the scores of score, and its status says whether all matched") {
  const VoiceArchive folder("afrl2006");
  folder.write("carlo.trn", "carlo carlo8.wav,carlo9.wav\n");
  folder.write("carlo.ndx", "model\tsegment\ncarlo\tcarlo15\ncarlo\tallison15\n");
  const std::string scored =
      folder.ok("earmark score --enroll carlo.trn --trials carlo.ndx --audio audio --system " +
                miniature_system("afrl2006"));
  CHECK(column_of(folder.scores_of("carlo"), "score") == column_of(scored, "score"));
  CHECK_HAS(folder.ok("earmark verify carlo audio/carlo15.wav --json"), R"("decision":"match")");
  CHECK_HAS(folder.ok("earmark verify carlo audio/allison15.wav --json", 1),
            R"("decision":"no-match")");
  CHECK_HAS(folder.ok("earmark verify carlo audio/allison15.wav --false-alarm-rate 1"), "\tmatch");
  CHECK_HAS(folder.ok("earmark verify carlo absent.wav audio/carlo15.wav --json", 3),
            R"("score":null,"decision":"failed")");
  CHECK(folder.updates_of("carlo").empty());
  CHECK_HAS(folder.refused("earmark verify carla audio/carlo15.wav"), "did you mean 'carlo'");
}

TEST_CASE("the same audio counts once, in any copy, form or overlapping span") {
  const VoiceArchive folder;
  const std::string before = folder.scores_of("carlo");
  folder.ok("cp audio/carlo8.wav copy.wav && sox copy.wav copy.flac");
  CHECK_HAS(folder.run("earmark enroll carlo audio/carlo8.wav copy.wav copy.flac").err,
            "3 were already enrolled");
  folder.ok("earmark enroll carlo copy.wav --start 1 --end 0:05");
  folder.ok("earmark verify carlo copy.flac --adapt");
  CHECK(folder.scores_of("carlo") == before);

  folder.ok(
      "earmark enroll carlo audio/carlo10.wav --end 4 && earmark enroll carlo audio/carlo10.wav "
      "--start 2 --end 7");
  const auto history = table_rows(folder.ok("earmark speakers history carlo"));
  REQUIRE(history.size() == 4);
  CHECK(history[3].at("start") + "-" + history[3].at("end") == "4-7");
  CHECK(folder.scores_of("carlo") != before);

  folder.ok("earmark verify carlo audio/carlo11.wav --adapt");
  CHECK(folder.updates_of("carlo").size() == 1);
  folder.ok("earmark enroll carlo audio/carlo11.wav");
  CHECK(folder.updates_of("carlo").empty());
}

TEST_CASE("a stranger's audio needs --force") {
  const VoiceArchive folder;
  const std::string before = folder.scores_of("carlo");
  CHECK_HAS(folder.refused("earmark enroll carlo audio/allison10.wav"), "add --force");
  CHECK(folder.scores_of("carlo") == before);
  folder.ok("earmark enroll carlo audio/allison10.wav --force");
  CHECK(folder.run("earmark verify carlo audio/carlo15.wav audio/allison15.wav").out != before);
  folder.ok("earmark speakers undo carlo " + folder.update_id("carlo", "audio/allison10.wav"));
  CHECK(folder.scores_of("carlo") == before);
}

TEST_CASE("enroll asks which side of a call, and refuses a silent one or a scrap") {
  const VoiceArchive folder;
  const audio::Waveform ivr = VoiceArchive::joined({"ivr10"});
  const audio::Waveform silence{8000, std::vector<float>(ivr.samples.size())};
  audio::write_wav(folder / "call.wav", std::vector{ivr, VoiceArchive::joined({"june10"})});
  audio::write_wav(folder / "half.wav", std::vector{ivr, silence});
  audio::write_wav(folder / "stereo.wav", std::vector{ivr, ivr});
  const std::string enroll = "earmark enroll --db new.db --system " + miniature_system("afrl2006");

  CHECK_HAS(folder.refused(enroll + " ivr call.wav"), "say which side");
  CHECK_HAS(folder.refused(enroll + " ivr half.wav:B"), "no speech");
  for (const int samples : {0, 1, 200}) {
    audio::write_wav(folder / "scrap.wav", audio::Waveform{8000, std::vector(samples, 0.1F)});
    CHECK_HAS(folder.refused(enroll + " ivr scrap.wav"), "too short");
  }
  CHECK_FALSE(exists(folder / "new.db"));

  CHECK_HAS(folder.run(enroll + " ivr stereo.wav").err, "s of speech");
  folder.ok(enroll + " june call.wav:B");
  folder.ok("earmark verify june audio/june11.wav --db new.db");
  folder.ok("earmark verify ivr audio/ivr11.wav --db new.db");
  CHECK(folder.run("earmark enroll june audio/june12.wav half.wav:B --db new.db").status == 3);
}

TEST_CASE("a voice is enrolled from part of a conversation, or from a list") {
  const VoiceArchive folder;
  const double start_s = VoiceArchive::joined({"allison10"}).seconds();
  const double length_s = VoiceArchive::joined({"ivr10"}).seconds();
  audio::write_wav(folder / "talk.wav", VoiceArchive::joined({"allison10", "ivr10", "carlo10"}));
  folder.write("talk.rttm", fmt::format("SPEAKER talk 1 0 {0} <NA> <NA> spk0 <NA> <NA>\n"
                                        "SPEAKER talk 1 {0} {1} <NA> <NA> spk1 <NA> <NA>\n",
                                        start_s, length_s));
  folder.write("one.tsv", "path\tspeaker\naudio/ivr10.wav\tlisted\naudio/june10.wav\tother\n");
  folder.write("one.trn", "nist audio/ivr10.wav:A\n");
  folder.ok("earmark enroll whole audio/ivr10.wav");
  folder.ok(fmt::format("earmark enroll --force span talk.wav --start {} --end {}", start_s,
                        start_s + length_s));
  folder.ok("earmark enroll --force marked talk.wav --rttm talk.rttm --rttm-speaker spk1");
  folder.ok("earmark enroll --force --list one.tsv && earmark enroll --force --list one.trn");
  const auto scores = column_of(folder.scores_of("whole"), "score");
  for (const std::string name : {"span", "marked", "listed", "nist"}) {
    CHECK(column_of(folder.scores_of(name), "score") == scores);
  }
  CHECK(column_of(folder.scores_of("other"), "score") != scores);

  CHECK_HAS(folder.refused("earmark enroll x talk.wav --rttm talk.rttm"), "--rttm-speaker");
  CHECK_HAS(folder.refused("earmark enroll spk1 audio/ivr1[01].wav --rttm talk.rttm"), "no turn");
  CHECK_HAS(folder.refused("earmark enroll x talk.wav --start soon"), "expected seconds");
}

TEST_CASE("the papers' pipelines infer a gender that is not given") {
  const VoiceArchive folder("limsi2004");
  folder.ok("earmark enroll --force he audio/carlo[89].wav --gender m");
  folder.ok("earmark enroll --force she audio/carlo[89].wav --gender f");
  const auto scores = [&](const std::string& name) {
    return column_of(folder.run("earmark verify " + name + " audio/carlo15.wav").out, "score");
  };
  CHECK(scores("carlo") == scores("he"));
}

}  // namespace earmark::testing
