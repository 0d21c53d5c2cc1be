#include "nodes/lists/jobs.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "nodes/audio/load.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::lists {
namespace {

using testing::error_of;
using testing::Scratch;

audio::Source source_in(const graph::Segment& segment) {
  return std::any_cast<audio::Source>(segment.source);
}

void touch(const Scratch& scratch, std::string_view names) {
  for (const std::string_view name : pieces_of(names, "|")) scratch.write(name, "sound");
}

TrialJob job_from(const Scratch& scratch, std::string_view enrolment, std::string_view trials,
                  std::string_view key = "") {
  return load_trial_job({scratch.write("enrol", enrolment),
                         scratch.write("trials", trials),
                         key.empty() ? "" : scratch.write("key", key),
                         {scratch / "audio"}});
}

}  // namespace

TEST_CASE("a recording list gives sources and labels") {
  const Scratch scratch;
  touch(scratch, "lists/my calls/é.wav");
  const auto list = scratch.write("lists/all.tsv",
                                  "path\tspeaker\tGender\tside\tstart\tend\trttm\tmood\n"
                                  "my calls/é\tann\tFemale\tB\t1.5\t1:00\tturns.rttm\tcalm\n"
                                  "my calls/é.wav:A\tbob\n"
                                  "my calls\\é.wav:A\tbob\n");
  const auto segments = load_recordings(list);
  REQUIRE(segments.size() == 2);
  const audio::Source first = source_in(segments[0]);
  CHECK(first.path == canonical(scratch / "lists/my calls/é.wav"));
  CHECK(first.channel == 1);
  CHECK(first.start_s == 1.5);
  CHECK(first.end_s == 60);
  CHECK(segments[0].labels == graph::Labels{{"speaker", "ann"},
                                            {"gender", "f"},
                                            {"mood", "calm"},
                                            {"rttm", scratch / "lists/turns.rttm"}});
  CHECK(segments[1].labels == graph::Labels{{"speaker", "bob"}});
}

TEST_CASE("each file and side is one segment, and only models with trials are kept") {
  const Scratch scratch;
  touch(scratch, "audio/one.sph|audio/one.txt|audio/test/TWO.sph|audio/idle.sph");
  const TrialJob made = job_from(scratch, "idle idle.sph\nM1 one.sph:A,two.sph:B\n",
                                 "M1 F two B\nM1 F two A\nM1 F one A\n",
                                 "M1,one,a,target\nM1,two,a,nontarget\nM1,two,b,target\n");
  CHECK(made.problems.empty());
  CHECK(made.job.segments.size() == 3);
  REQUIRE(made.job.models.size() == 1);
  CHECK(graph::label(made.job.models[0].labels, "gender") == "f");
  CHECK(made.job.models[0].enrolment ==
        std::vector{made.job.trials[2].segment, made.job.trials[0].segment});
  CHECK(made.job.trials[0].is_target == true);
  CHECK(made.job.trials[1].is_target == false);
  CHECK(made.trial_name(0).needs_side);
  CHECK_FALSE(made.trial_name(2).needs_side);
}

TEST_CASE("an unknown model or segment is found before scoring, and shifts no other trial") {
  const Scratch scratch;
  touch(scratch, "audio/e.wav|audio/t.wav|audio/both.wav|audio/both.flac");
  const TrialJob made = job_from(scratch, "m1 e\n", "m1 t\nghost t\nm1 gone\nm1 both\nm1 e\n",
                                 "m1 t target\nm1 other target\n");
  REQUIRE(made.job.trials.size() == 5);
  CHECK(made.trial_name(4).segment == "e");
  CHECK(made.job.models[1].enrolment.empty());
  REQUIRE(made.problems.size() == 5);
  CHECK_HAS(made.problems[0].message, "trials:2: model 'ghost' is not in");
  CHECK_HAS(made.problems[1].message, "trials:3: ");
  CHECK_HAS(made.problems[3].message, "(4 in all)");
  CHECK(made.problems[4].kind == ListProblem::Kind::key_without_trial);
  const auto decoding = [&](int trial) {
    const auto source = source_in(made.job.segments[index(made.job.trials[trial].segment)]);
    return error_of([&] { audio::load(source, 8000); });
  };
  CHECK_HAS(decoding(2), "gone: no such audio file");
  CHECK_HAS(decoding(3), "both.flac or ");
}

TEST_CASE("VoxCeleb pairs need no enrolment list, and their base names repeat") {
  const Scratch scratch;
  touch(scratch, "id1/a/1.wav|id1/b/1.wav|id2/a/1.wav");
  const TrialJob made = load_trial_job(
      {.trials = scratch.write("pairs", "1 id1/a/1.wav id1/b/1.wav\n0 id1/b/1.wav id2/a/1.wav\n")});
  CHECK(made.problems.empty());
  CHECK(made.job.segments.size() == 3);
  CHECK(made.job.models[1].enrolment == std::vector{made.job.trials[0].segment});
  CHECK(made.job.trials[0].is_target == true);
  CHECK(made.job.trials[1].is_target == false);
}

TEST_CASE("a list finds the one file of its stem, unless a file has the very name") {
  const Scratch scratch;
  touch(scratch, "audio/a.flac|audio/b.flac|b.wav|audio/c.flac|audio/c.mp3");
  const TrialJob made = job_from(scratch, "m a.wav\n", "m b.wav\nm c.wav\n");
  CHECK(source_in(made.job.segments.at(0)).path == canonical(scratch / "audio/a.flac"));
  CHECK(source_in(made.job.segments.at(1)).path == canonical(scratch / "b.wav"));
  REQUIRE(made.problems.size() == 1);
  CHECK_HAS(made.problems[0].message, "could be");
}

TEST_CASE("both columns of a pair list may name a side or a track") {
  const Scratch scratch;
  touch(scratch, "my a.wav|b.mkv");
  const TrialJob made = load_trial_job(
      {.trials = scratch.write("pairs", "1 my a.wav:B b.mkv/track2:C\n0 my a.wav:A my a.wav:B\n")});
  CHECK(made.problems.empty());
  REQUIRE(made.job.segments.size() == 3);
  CHECK(source_in(made.job.segments[0]).channel == 1);
  CHECK(source_in(made.job.segments[1]).channel == 2);
  CHECK(source_in(made.job.segments[1]).track == 1);
  CHECK(source_in(made.job.segments[2]).channel == 0);
  CHECK(made.job.models.at(0).enrolment == std::vector{made.job.trials.at(1).segment});
}

TEST_CASE("wav.scp may point into an archive") {
  const Scratch scratch;
  touch(scratch, "data/wav.ark");
  scratch.write("data/wav.scp", "one wav.ark:4\n");
  const audio::Source source = source_in(load_recordings(scratch / "data").at(0));
  CHECK(source.path == canonical(scratch / "data/wav.ark").string() + ":4");
  CHECK(source.fault == "");
  scratch.write("data/segments", "");
  CHECK_HAS(error_of([&] { load_recordings(scratch / "data"); }), "segments: lists no recordings");
}

TEST_CASE("a Kaldi folder gives recordings, enrolment and the audio of trials") {
  const Scratch scratch;
  touch(scratch, "audio/call.sph");
  scratch.write("audio/wav.scp",
                "r1 /tools/sph2pipe -f wav -p -c 2 call.sph |\nr2 call.sph\nr3 sox x -t wav - |\n");
  scratch.write("audio/segments", "u1 r1 0.5 2\nu2 r2 3 -1 0\nu3 r3 0 1\n");
  scratch.write("audio/utt2spk", "u1 ann\nu2 ann\nu3 bob\n");
  scratch.write("audio/spk2gender", "ann f\n");
  const auto segments = load_recordings(scratch / "audio");
  REQUIRE(segments.size() == 3);
  CHECK(source_in(segments[0]).channel == 1);
  CHECK(source_in(segments[0]).path == source_in(segments[1]).path);
  CHECK(source_in(segments[1]).channel == 0);
  CHECK_FALSE(source_in(segments[1]).end_s);
  CHECK(segments[1].labels == graph::Labels{{"speaker", "ann"}, {"gender", "f"}});
  CHECK_FALSE(source_in(segments[2]).is_command);
  CHECK_HAS(source_in(segments[2]).fault, "--allow-commands");
  const auto allowed = source_in(load_recordings(scratch / "audio", {.allow_commands = true})[2]);
  CHECK(allowed.is_command);
  CHECK(allowed.path == "sox x -t wav -");

  const TrialJob by_spk2utt = job_from(scratch, "ann u1 u2\n", "ann u2 target\n");
  const TrialJob by_folder =
      load_trial_job({scratch / "audio", scratch / "trials", "", {scratch / "audio"}});
  for (const TrialJob* made : {&by_spk2utt, &by_folder}) {
    CHECK(made->problems.empty());
    REQUIRE(made->job.models[0].enrolment.size() == 2);
    CHECK(made->job.trials[0].segment == made->job.models[0].enrolment[1]);
  }
}

TEST_CASE("a shuffle keeps each model's trials, and ignores the other models") {
  const Scratch scratch;
  touch(scratch, "audio/e.wav");
  std::string alone;
  std::string mixed;
  for (int i = 0; i < 10; ++i) {
    alone += fmt::format("m1 {}\n", i);
    mixed += fmt::format("m2 {0}\nm1 {0}\n", i);
  }
  const auto order = [&](const std::string& trials, std::uint64_t seed) {
    TrialJob made = job_from(scratch, "m1 e\nm2 e\n", trials);
    shuffle_trials(made, seed);
    std::string names;
    for (std::size_t i = 0; i < made.job.trials.size(); ++i) {
      const TrialName name = made.trial_name(i);
      CHECK(made.job.segments[index(made.job.trials[i].segment)].name == name.segment);
      if (name.model == "m1") names += name.segment;
    }
    return names;
  };
  CHECK(order(alone, 1) == order(mixed, 1));
  CHECK(order(alone, 1) != order(alone, 2));
  CHECK(std::ranges::is_permutation(order(alone, 1), std::string("0123456789")));
}

TEST_CASE("LibriCalls' lists load whole" * doctest::skip(!testing::has_reference_dir())) {
  const auto root = testing::reference_dir() / "libricalls";
  CHECK(load_recordings(root / "background.tsv").size() == 863);
  const TrialJob made = load_trial_job(
      {root / "dev/4call.trn", root / "dev/trials.ndx", root / "dev/trials.key", {root / "audio"}});
  CHECK(made.problems.empty());
  CHECK(made.job.models.size() == 165);
  CHECK(made.job.trials.size() == 12545);
  CHECK(std::ranges::count(made.job.trials, true, &graph::Trial::is_target) == 1135);
}

}  // namespace earmark::lists
