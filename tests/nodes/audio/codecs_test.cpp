#include <doctest/doctest.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "nodes/audio/blob.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/nodes/audio/sounds.hpp"

namespace earmark::testing {
namespace {

/// Six seconds of speech in lossy forms, made once.
struct LossyFiles {
  Scratch scratch;
  audio::Waveform sound = spoken(0, 6);

  LossyFiles() {
    audio::write_wav(scratch / "a.wav", sound);
    must_run(scratch,
             "ffmpeg -v error -i a.wav a.mp3 -q:a 4 -write_xing 0 -id3v2_version 0 bare.mp3 "
             "-ar 16000 wide.mp3 -ac 2 -ar 22050 -b:a 32k stereo.mp3 a.ogg -ar 16000 wide.ogg "
             "-compression_level 0 a.opus -compression_level 0 a.webm a.m4a -c:a g726 g726.wav "
             "-c:a libmp3lame mp3.wav a.gsm");
  }

  Loaded load(const std::string& name) const {
    return try_load(source_with(scratch.read(name), name));
  }
};

const LossyFiles& lossy() {
  static const LossyFiles files;
  return files;
}

}  // namespace

TEST_CASE("lossy forms give the whole clip") {
  for (const char* name : {"a.mp3", "bare.mp3", "stereo.mp3", "a.ogg", "a.opus", "a.webm", "a.m4a",
                           "g726.wav", "mp3.wav", "a.gsm"}) {
    const Loaded loaded = lossy().load(name);
    INFO(std::string(name), " ", loaded.error);
    CHECK(loaded.samples.size() >= 48000);
    CHECK(loaded.samples.size() < 50000);
    CHECK(resemblance(lossy().sound.samples, loaded.samples, 1200) > 0.9);
    CHECK(loaded.remarks == "");
  }
  CHECK(try_load({lossy().scratch / "a.m4a"}).samples == lossy().load("a.m4a").samples);
}

TEST_CASE("joined MP3 and Ogg files are read to their true end, across a change of rate") {
  for (const auto& pair : std::vector<std::array<const char*, 2>>{{"a.mp3", "a.mp3"},
                                                                  {"a.mp3", "wide.mp3"},
                                                                  {"a.opus", "a.opus"},
                                                                  {"wide.ogg", "a.opus"}}) {
    audio::Source source =
        source_with(lossy().scratch.read(pair[0]) + lossy().scratch.read(pair[1]));
    const Loaded whole = try_load(source);
    INFO(std::string(pair[0]), " ", std::string(pair[1]), " ", whole.error);
    REQUIRE(whole.samples.size() >= 96000);
    CHECK(whole.samples.size() < 99000);
    CHECK(whole.remarks == "");
    source.start_s = 10;
    CHECK(resemblance({whole.samples.begin() + 80000, whole.samples.end()},
                      try_load(source).samples) > 0.99);
  }
}

TEST_CASE("cut and damaged MP3 and Ogg files are reported, and no library prints") {
  const Scratch scratch;
  const audio::Descriptor saved(dup(STDERR_FILENO));
  const audio::Descriptor log(creat((scratch / "stderr").c_str(), 0600));
  for (const char* name : {"a.mp3", "bare.mp3", "a.ogg", "a.opus", "a.webm"}) {
    std::string bytes = lossy().scratch.read(name);
    dup2(log.get(), STDERR_FILENO);
    const Loaded cut = try_load(source_with(bytes.substr(0, bytes.size() * 2 / 3 + 1)));
    const Loaded holed = try_load(source_with(bytes.replace(bytes.size() / 2, 900, 900, 'x')));
    dup2(saved.get(), STDERR_FILENO);
    INFO(std::string(name));
    CHECK_HAS(cut.remarks, "cut short");
    CHECK(resemblance(lossy().sound.samples, cut.samples, 1200) > 0.9);
    CHECK_HAS(holed.remarks, "damaged");
    CHECK(holed.samples.size() > 30000);
  }
  CHECK(scratch.read("stderr") == "");
}

TEST_CASE("AMR keeps its silence frames") {
  const Scratch scratch;
  const audio::Waveform sound = spoken(0, 2);
  audio::write_wav(scratch / "a.wav", sound);
  must_run(scratch, "sox a.wav -C 7 -t amr-nb a.amr");
  const std::string second_of_silence(50, '\x7C');
  scratch.write(
      "b.amr", "#!AMR\n" + second_of_silence + scratch.read("a.amr").substr(6) + second_of_silence);
  must_run(scratch, "ffmpeg -v error -i b.amr -c copy b.3gp");
  CHECK(try_load(source_with(scratch.read("a.amr") + scratch.read("b.amr"))).samples.size() ==
        48000);
  for (const char* name : {"b.amr", "b.3gp"}) {
    const Loaded loaded = try_load({scratch / name});
    REQUIRE(loaded.samples.size() == 32000);
    CHECK(resemblance(sound.samples, {loaded.samples.begin() + 8000, loaded.samples.end()}, 80) >
          0.6);
    CHECK(loaded.remarks == "");
  }
}

TEST_CASE("FLAC that cannot be followed to the file's end says where it stops") {
  const Scratch scratch;
  audio::write_wav(scratch / "a.wav", spoken(0, 6));
  must_run(scratch, "sox a.wav a.flac");
  std::string bytes = scratch.read("a.flac");
  CHECK(try_load(source_with(bytes + "TAG" + std::string(125, ' '))).remarks == "");
  CHECK_HAS(try_load(source_with(bytes + std::string(50000, 'x'))).remarks, "what follows 6.0 s");
  CHECK_HAS(try_load(source_with(bytes.replace(bytes.size() / 2, 99, 99, 'x'))).remarks,
            "what follows");
}

TEST_CASE("a span late in an M4A file is the same audio as in the whole") {
  const Scratch scratch;
  audio::Waveform sound{8000, std::vector<float>(70UL * 8000)};
  const audio::Waveform speech = spoken(0, 2);
  sound.samples.insert(sound.samples.end(), speech.samples.begin(), speech.samples.end());
  audio::write_wav(scratch / "a.wav", sound);
  must_run(scratch, "ffmpeg -v error -i a.wav -aac_coder fast a.m4a");
  CHECK(resemblance(speech.samples, try_load({.path = scratch / "a.m4a", .start_s = 70}).samples) >
        0.95);
}

TEST_CASE("a playlist is not followed") {
  const Scratch scratch;
  audio::write_wav(scratch / "a.wav", spoken(0, 1));
  const std::string list = "ffconcat version 1.0\nfile a.wav\n";
  CHECK_HAS(try_load({scratch.write("list.m4a", list)}).error, "is not audio");
  CHECK_HAS(try_load({scratch.write("list.webm", "\x1A\x45\xDF\xA3\n" + list)}).error,
            "ffmpeg cannot decode");
}

TEST_CASE("without ffmpeg the message says to install it") {
  const std::string bytes = lossy().scratch.read("a.m4a");
  const std::string path = std::getenv("PATH");
  setenv("PATH", lossy().scratch.path().c_str(), 1);
  const Loaded loaded = try_load(source_with(bytes));
  setenv("PATH", path.c_str(), 1);
  CHECK_HAS(loaded.error, "install ffmpeg");
}

TEST_CASE("files that fail at the same time each get their own cause") {
  const std::vector<audio::Source> sources{source_with("neither this nor that kind of file"),
                                           source_with("RIFX....WAVEand nothing more of use")};
  const std::vector<std::string> causes{try_load(sources[0]).error, try_load(sources[1]).error};
  REQUIRE(causes[0] != causes[1]);
  std::vector<int> wrong(4);
  {
    std::vector<std::jthread> threads(wrong.size());
    for (std::size_t t = 0; t < wrong.size(); ++t) {
      threads[t] = std::jthread([&, t] {
        for (int i = 0; i < 1000; ++i) wrong[t] += try_load(sources[t % 2]).error != causes[t % 2];
      });
    }
  }
  CHECK(wrong == std::vector<int>(4));
}

}  // namespace earmark::testing
