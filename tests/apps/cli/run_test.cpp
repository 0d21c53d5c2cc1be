#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>

#include "nodes/audio/write_wav.hpp"
#include "nodes/lists/rttm.hpp"
#include "tests/support/miniature.hpp"
#include "tests/support/sounds.hpp"

namespace earmark::testing {
namespace {

/// A folder `calls` with speech from 2 s to 5 s in one.wav, two talkers, and silence.
struct FrontEndCalls : Scratch {
  FrontEndCalls() {
    create_directories(*this / "calls/deep");
    const audio::Waveform speech = spoken("it_IT_m_Carlo", 3);
    audio::write_wav(*this / "calls/one.wav", one_after_another({silence(2), speech, silence(2)}));
    audio::write_wav(*this / "calls/deep/two sides.wav",
                     std::vector{speech, spoken("fr_CA_f_June", 3)});
    audio::write_wav(*this / "calls/quiet.wav", silence(1));
    write("calls/notes.txt", "not audio");
  }

  std::string output_of(const std::string& command) const {
    const Outcome outcome = run(command);
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    return outcome.out;
  }
};

bool shell_succeeds(const std::string& command) { return Scratch().run(command).status == 0; }

}  // namespace

TEST_CASE_FIXTURE(FrontEndCalls, "speech is found where it is, and silence is no failure") {
  const auto turns = lists::parse_rttm({"out", output_of("earmark run speech calls")});
  std::map<std::string, double> seconds;
  for (const lists::SpeakerTurn& turn : turns) {
    seconds[fmt::format("{} {}", turn.file, turn.channel)] += turn.end_s - turn.start_s;
    if (turn.file == "one") CHECK((turn.start_s > 1.9 && turn.end_s < 5.1));
  }
  CHECK(seconds.size() == 3);
  for (const char* side : {"one 0", "deep/two_sides 0", "deep/two_sides 1"}) {
    CHECK(seconds[side] > 2);
  }
  CHECK(output_of("earmark run speech calls --out segments && cut -d' ' -f2 segments | uniq") ==
        "deep/two_sides-A\ndeep/two_sides-B\none\n");
  output_of("earmark run speech calls --format audacity --out labels");
  CHECK(read("labels/quiet.txt").empty());
  CHECK(read("labels/one.txt") ==
        output_of("earmark run speech - --format audacity <calls/one.wav"));
}

TEST_CASE_FIXTURE(FrontEndCalls, "the parts of a long recording keep its name and its times") {
  audio::write_wav(*this / "long.wav", one_after_another({silence(13), spoken("fr_CA_f_June", 2)}));
  const auto turns =
      lists::parse_rttm({"out", output_of("earmark run speech long.wav --part-minutes 0.1")});
  REQUIRE(!turns.empty());
  CHECK(turns[0].file == "long");
  CHECK(turns[0].start_s == doctest::Approx(13).epsilon(0.02));
  CHECK(output_of("earmark run features long.wav --part-minutes 0.2 --out f.ark --keys -") ==
        "key\tpath\tside\tstart\nlong-part001\tlong.wav\t\t0.000\n"
        "long-part002\tlong.wav\t\t12.000\n");
}

TEST_CASE_FIXTURE(FrontEndCalls, "threads, archives and work folders do not change the output") {
  const std::string audio = miniature() / "audio";
  const std::string alone = output_of("earmark run features --threads 1 " + audio);
  CHECK(alone.size() > 80 * 700 * 20 * 4);
  CHECK((output_of("earmark run features --threads 7 --work work " + audio) == alone));
  CHECK((output_of("earmark run features --work work " + audio) == alone));
  CHECK((output_of("tar --sort=name -cC " + audio + " . | earmark run features -") == alone));
}

TEST_CASE_FIXTURE(FrontEndCalls, "names that collide get keys of their own") {
  const Outcome outcome =
      run("mkdir same && for name in 'a b.wav' a_b.sph ...wav; do cp calls/one.wav \"same/$name\"; "
          "done && earmark run features same same/a_b.sph --format npy --out out && ls -A out");
  CHECK(outcome.out == "_.npy\na_b.npy\na_b_2.npy\n");
  CHECK_HAS(outcome.err, "same/a_b.sph: the key a_b is taken, so it has a_b_2");
  CHECK_HAS(outcome.err, "same/a_b.sph: is named twice");
}

TEST_CASE_FIXTURE(FrontEndCalls, "run replaces nothing that the user did not name") {
  write("calls/one.txt", "a transcript");
  const std::string label = "earmark run speech calls --format audacity --out calls";
  const Outcome refused = run(label);
  CHECK(refused.status == 3);
  CHECK_HAS(refused.err, "calls/one.txt exists with other content");
  CHECK(read("calls/one.txt") == "a transcript");
  output_of(label + " --force && " + label);
  CHECK_HAS(read("calls/one.txt"), "\tspeech\n");

  write("wav.scp", "one calls/one.wav\n");
  CHECK_HAS(run("earmark run features calls --out wav.ark").err, "is not this archive's index");
  output_of("earmark run features calls --out f.ark && earmark run features calls --out f.ark");
  CHECK_HAS(run("earmark run speech calls --out calls/one.wav").err, "which is audio");
  CHECK_HAS(run("earmark run features calls --out all.npy").err, "give a folder as --out");
  CHECK(!exists(*this / "all.npy"));
}

TEST_CASE_FIXTURE(FrontEndCalls, "a file that fails is named, and the others are written") {
  const std::string clean = output_of("earmark run speech calls");
  write("calls/empty.wav", "");
  const Outcome outcome = run("earmark run speech calls absent.wav");
  CHECK(outcome.status == 3);
  CHECK(outcome.out == clean);
  CHECK_HAS(outcome.err, "failed: calls/empty.wav");
  CHECK_HAS(outcome.err, "failed: absent.wav");
  CHECK_HAS(run("mkdir none && earmark run speech none").err, "found no audio in none");
}

TEST_CASE_FIXTURE(FrontEndCalls, "a trained system's nodes can be written") {
  const std::string system = " --system " + miniature_system("afrl2006");
  const std::string speech = output_of("earmark run calls --node speech" + system);
  CHECK_HAS(speech, "SPEAKER one 1 2.");
  CHECK(output_of("earmark run afrl2006 calls --node speech --set sad_hmm.gaussians=8" + system) ==
        speech);
  CHECK_HAS(run("earmark run afrl2006 calls --node speech" + system).err, "was not trained with");
  CHECK_HAS(run("earmark run calls" + system).err, "say with --node which to write");
}

TEST_CASE_FIXTURE(FrontEndCalls,
                  "NumPy reads the same matrix from npy, HTK and ark files" *
                      doctest::skip(!shell_succeeds("/usr/bin/python3 -c 'import numpy'"))) {
  write("check.py", R"(import numpy as np
npy = np.load("out/one.npy")
htk = np.fromfile("out/one.htk", ">f4", offset=12).reshape(npy.shape)
path, offset = dict(line.split() for line in open("f.scp"))["one"].rsplit(":", 1)
ark = np.fromfile(path, "<f4", npy.size, offset=int(offset) + 15).reshape(npy.shape)
print(npy.shape, npy.dtype, npy.std() > 1, (npy == htk).all(), (npy == ark).all())
)");
  CHECK(output_of("for format in npy htk; do earmark run features calls --format $format --out out;"
                  "done && earmark run features calls --out f.ark && /usr/bin/python3 check.py") ==
        "(700, 20) float32 True True True\n");
}

TEST_CASE_FIXTURE(FrontEndCalls, "Kaldi copies an archive to the same bytes" *
                                     doctest::skip(!shell_succeeds("command -v copy-feats"))) {
  audio::write_wav(*this / "calls/no frames.wav", silence(0.005));
  output_of(
      "earmark run features calls --out 'my feats.ark' && "
      "copy-feats 'scp:my feats.scp' ark:- | cmp - 'my feats.ark' && "
      "earmark run features calls | copy-feats ark:- ark:- | cmp - 'my feats.ark'");
}

}  // namespace earmark::testing
