#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "graph/flow.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/nodes/audio/sounds.hpp"

// Recordings of several chunks, against one decoder that reads them from the start.
namespace earmark::testing {
namespace {

constexpr std::size_t chunk_samples = audio::ChannelReader::chunk_s * 8000;

/// Three and a half chunks, with digital silence where the third begins.
struct LongFiles : Scratch {
  LongFiles() {
    audio::Waveform sound{8000};
    for (int turn = 0; sound.samples.size() < 7 * chunk_samples / 2; ++turn) {
      const std::vector<float> speech = spoken(turn % 2, 19 - turn % 7).samples;
      sound.samples.insert(sound.samples.end(), speech.begin(), speech.end());
    }
    std::fill_n(&sound.samples[2 * chunk_samples - 16000], 32000, 0.0F);
    audio::write_wav(path() / "a.wav", sound);
    must_run(*this,
             "ffmpeg -v error -i a.wav -compression_level 9 a.mp3 -compression_level 0 a.opus "
             "a.ogg a.flac -ar 11025 -ac 2 wide.wav -ss 3 b.flac");
  }
};

std::string long_file(const std::string& name) {
  static const LongFiles files;
  return files.read(name);
}

Loaded load_on(int threads, const audio::Source& source) {
  Loaded loaded;
  graph::with_threads(threads, [&] { loaded = try_load(source); });
  return loaded;
}

float largest_difference(std::span<const float> a, std::span<const float> b) {
  float largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) largest = std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

/// Returns the remarks.
std::string check_against_one_decoder(audio::Source source) {
  source.channel = 0;
  audio::SerialReader plain(source, 8000);
  plain.fill(100 * chunk_samples);
  std::string remarks;
  for (const std::string& remark : plain.remarks()) remarks += remark + "\n";

  const Loaded loaded = load_on(5, source);
  REQUIRE(loaded.samples.size() == plain.channels()[0].size());
  CHECK(largest_difference(loaded.samples, plain.channels()[0]) < 2e-3);
  CHECK(loaded.remarks == remarks);
  const bool is_same_on_one_thread = load_on(1, source).samples == loaded.samples;
  CHECK(is_same_on_one_thread);
  return remarks;
}

}  // namespace

TEST_CASE("a branch gives the samples that the first decoder comes to") {
  for (const std::string name : {"a.wav", "wide.wav", "a.mp3", "a.opus", "a.ogg", "a.flac"}) {
    CAPTURE(name);
    audio::SerialReader trunk(source_with(long_file(name)), 8000);
    const auto branch = trunk.branch(30);
    REQUIRE(branch);
    trunk.fill(35 * 8000UL);
    branch->fill(5 * 8000UL);
    CHECK(largest_difference({&branch->channels()[0][8000], 32000},
                             {&trunk.channels()[0][31 * 8000UL], 32000}) < 2e-3);
    CHECK_FALSE(trunk.branch(3600));
  }
}

TEST_CASE("a long recording is the same in chunks, on any number of threads") {
  for (const std::string name : {"a.wav", "wide.wav", "a.mp3", "a.opus", "a.ogg", "a.flac"}) {
    CAPTURE(name);
    CHECK(check_against_one_decoder(source_with(long_file(name))) == "");
    audio::ChannelReader reader(source_with(long_file(name)), 8000);
    reader.fill(100 * chunk_samples);
    // The join in silence is taken only from a decoder whose place is certain.
    CHECK(reader.branches_taken() >= (name.ends_with("wav") ? 3 : 2));
  }
  for (const std::string name : {"wide.wav", "a.mp3"}) {
    audio::Source span = source_with(long_file(name));
    span.start_s = 7.3;
    for (const double end_s : {247.3, 247.4, 300.0}) {
      span.end_s = end_s;
      check_against_one_decoder(span);
    }
  }
}

TEST_CASE("damage, a cut or a join in a later chunk has the effect that it has on one decoder") {
  for (const std::string name : {"a.mp3", "a.ogg", "a.flac"}) {
    CAPTURE(name);
    const std::string whole = long_file(name);
    // In the chunk that ends in silence.
    const std::string holed = std::string(whole).replace(whole.size() * 2 / 5, 900, 900, 'x');
    if (name == "a.flac") {
      // It stops at the end of the read that meets the fault, and a branch's reads fall elsewhere.
      const Loaded stopped = load_on(5, source_with(holed));
      CHECK_HAS(stopped.remarks, "damaged: what follows 16");
      CHECK(stopped.samples.size() == load_on(1, source_with(holed)).samples.size());
    } else {
      CHECK_HAS(check_against_one_decoder(source_with(holed)), "damaged");
    }
    const std::string cut = whole.substr(0, whole.size() * 2 / 3 + 1);
    CHECK(check_against_one_decoder(source_with(cut)) != "");
    check_against_one_decoder(source_with(whole + long_file(name == "a.flac" ? "b.flac" : name)));
  }
}

TEST_CASE("a fault that another core has met waits until the windows reach it") {
  audio::Waveform sound{16000, std::vector<float>(8 * chunk_samples, 0.1F)};
  sound.samples[330 * 16000UL] = NAN;
  const audio::Source source{.path = "made", .samples = std::make_shared<audio::Waveform>(sound)};
  for (const int threads : {1, 5}) {
    graph::with_threads(threads, [&] {
      audio::WindowReader reader(source, 8000, 300);
      CHECK(reader.next().at(0).audio.seconds() == 300);
      CHECK_HAS(error_of([&] { reader.next(); }), "its sample at 330.000 s is not a finite number");
    });
  }
}

TEST_CASE("windows of a long recording are its samples") {
  const audio::Source source = source_with(long_file("a.mp3"));
  audio::WindowReader reader(source, 8000, 50);
  std::vector<float> joined;
  while (!reader.finished()) {
    const std::vector<float> window = reader.next().at(0).audio.samples;
    joined.insert(joined.end(), window.begin(), window.end());
  }
  const bool is_same = joined == try_load(source).samples;
  CHECK(is_same);
}

}  // namespace earmark::testing
