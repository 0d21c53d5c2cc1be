#include <doctest/doctest.h>

#include <cmath>

#include "graph/node_type.hpp"
#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/audio/write_wav.hpp"
#include "nodes/registry.hpp"
#include "tests/nodes/audio/sounds.hpp"
#include "tests/nodes/audio/sphere_writer.hpp"

namespace earmark::testing {
namespace {

audio::Waveform sine(double pitch_hz, int rate_hz) {
  audio::Waveform sound{rate_hz};
  for (int i = 0; i < rate_hz; ++i) {
    sound.samples.push_back(static_cast<float>(0.5 * std::sin(2 * M_PI * pitch_hz * i / rate_hz)));
  }
  return sound;
}

}  // namespace

TEST_CASE("a written WAV file loads exactly, whole or in part") {
  const Scratch scratch;
  const audio::Waveform sound = spoken(0, 3);
  audio::Source source{scratch / "a.wav"};
  audio::write_wav(source.path, sound);
  CHECK(try_load(source).samples == sound.samples);

  source.start_s = 1;
  source.end_s = 2;
  const std::vector<float> second(&sound.samples[8000], &sound.samples[16000]);
  CHECK(try_load(source).samples == second);
  audio::Source in_memory = source;
  in_memory.samples = std::make_shared<audio::Waveform>(sound);
  CHECK(try_load(in_memory).samples == second);

  source.end_s = 9;
  CHECK_HAS(try_load(source).remarks, "ends at 3.0 s");
  source.start_s = 4;
  CHECK_HAS(try_load(source).error, "ends before the span that starts at 4 s");
  source.start_s = 10;
  CHECK_HAS(try_load(source).error, "not a time span");
}

TEST_CASE("resampling keeps the band and removes what lies above it") {
  const auto at_8k = [](const audio::Waveform& sound) {
    return audio::load({.samples = std::make_shared<audio::Waveform>(sound)}, 8000).samples;
  };
  for (const int rate_hz : {11025, 16000, 44100}) {
    const std::vector<float> kept = at_8k(sine(440, rate_hz));
    CHECK(kept.size() == 8000);
    CHECK(resemblance(sine(440, 8000).samples, kept) > 0.9999);
    const std::vector<float> removed = at_8k(sine(5000, rate_hz));
    CHECK(*std::max_element(&removed[1000], &removed[7000]) < 1e-4);
  }
}

TEST_CASE("what cannot be loaded is named with its cause") {
  const Scratch scratch;
  const std::string path = scratch / "a.wav";
  CHECK(try_load({path}).error == path + ": No such file or directory");
  CHECK_HAS(try_load({scratch.path()}).error, "is a folder");
  CHECK_HAS(try_load(source_with("")).error, "is empty");
  CHECK_HAS(try_load(source_with("words, and no sound at all")).error, "is not audio");
  audio::write_wav(path, sine(440, 8000));
  CHECK_HAS(try_load({path}, 16000).error, "is 8 kHz audio, and this system needs 16 kHz");
  CHECK(audio::load({path}, {16000, 8000}).samples.size() ==
        2 * audio::load({path}, 8000).samples.size());
  CHECK(try_load({path, 0}).error.empty());
  CHECK(try_load({.path = path, .fault = "is ambiguous"}).error == path + ": is ambiguous");
  CHECK_HAS(try_load({path, 1}).error, "has no side B");
  CHECK_HAS(try_load(source_with(audio::wav_bytes(std::vector(27, sine(440, 8000))))).error,
            "27 channels");
  audio::write_wav(path, {800'000, {0}});
  CHECK_HAS(try_load({path}).error, "the limit is 1 to 768000 Hz");
}

TEST_CASE("a recording too long to hold is refused, and a span of it is read") {
  const Scratch scratch;
  constexpr std::size_t frames = 10UL * 3600 * 8000;
  audio::Source source{scratch.write("long.sph", sphere_file(sphere_fields(frames, 1, "pcm"), ""))};
  std::filesystem::resize_file(source.path, 1024 + 2 * frames);
  CHECK_HAS(try_load(source).error, "limit of 240 minutes");
  source.start_s = 35999;
  CHECK(try_load(source).samples.size() == 8000);
}

TEST_CASE("a command's output is audio only if the command succeeds") {
  const Scratch scratch;
  const audio::Waveform sound = spoken(0, 1);
  audio::write_wav(scratch / "a.wav", sound);
  const std::string command = "cat " + (scratch / "a.wav").string();
  CHECK(try_load({.path = command, .is_command = true}).samples == sound.samples);
  CHECK_HAS(try_load({.path = command + "; echo lost >&2; false", .is_command = true}).error,
            "the command failed: lost");
  CHECK_HAS(try_load({command}).error, "No such file");
}

TEST_CASE("a file that grows or shrinks while it is read fails") {
  const Scratch scratch;
  for (const std::size_t size : {1000, 400'000}) {
    audio::write_wav(scratch / "a.wav", spoken(0, 10));
    audio::WindowReader reader({scratch / "a.wav"}, 8000, 20);
    std::filesystem::resize_file(scratch / "a.wav", size);
    CHECK_HAS(error_of([&] { reader.next(); }), "a.wav: changed while it was being read");
  }
}

TEST_CASE("the content hash is XXH3-128 of the bytes, wherever they are") {
  const Scratch scratch;
  CHECK(audio::content_hash(source_with("")) == "99aa06d3014798d86001c324468d497f");
  std::string bytes(200'000, 'a');
  const std::string hash = audio::content_hash(scratch.write("a", bytes));
  CHECK(hash == audio::content_hash(source_with(bytes)));
  bytes.back() = 'b';
  CHECK(hash != audio::content_hash(source_with(bytes)));
}

TEST_CASE("the decode node passes on its remarks") {
  const audio::Waveform sound = spoken(0, 1);
  const graph::Segment segment{"a", source_with(audio::wav_bytes({&sound, 1}).substr(0, 2044))};
  graph::Notes notes;
  const graph::NodeFunction decode = standard_nodes().find("audio.decode")->make({}, nullptr);
  const graph::Value value = decode({.segment = &segment, .notes = &notes});
  CHECK(static_cast<const audio::Waveform*>(value.get())->samples.size() == 1000);
  REQUIRE(notes.messages.size() == 1);
  CHECK_HAS(notes.messages[0], "cut short");
}

}  // namespace earmark::testing
