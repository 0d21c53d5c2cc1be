#include <doctest/doctest.h>

#include <random>

#include "tests/nodes/audio/sounds.hpp"
#include "tests/nodes/audio/sphere_writer.hpp"

namespace earmark::testing {
namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::vector<float> on_full_scale(const std::vector<int>& values, int shift = 0) {
  std::vector<float> samples(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    samples[i] = static_cast<float>(values[i] << shift) / 32768;
  return samples;
}

std::string shortened_sphere(const std::vector<std::vector<int>>& channels,
                             const ShortenOptions& options) {
  const std::string coding = options.type % 8 == 0 ? "ulaw" : "pcm";
  return sphere_file(sphere_fields(channels[0].size(), static_cast<int>(channels.size()),
                                   coding + ",embedded-shorten-v2.00"),
                     shorten(channels, options));
}

}  // namespace

TEST_CASE("SPHERE headers as corpora have them give the same samples") {
  const audio::Waveform sound = spoken(0, 1);
  const std::string data = pcm_bytes(sound);
  std::string swapped = data;
  for (std::size_t i = 0; i < data.size(); i += 2) std::swap(swapped[i], swapped[i + 1]);
  const std::string fields = sphere_fields(8000, 1, "pcm");
  for (const std::string& file : {
           sphere_file(fields, data),
           sphere_file(fields, data + "trailing bytes"),
           sphere_file(replaced(fields, "-s2 01", "-s2 10"), swapped),
           sphere_file("note -s1200 " + std::string(1200, 'x') + "\n" + fields, data, 2048),
           sphere_file(replaced(fields, "rate -i 8000", "rate  -r 8000.0\r"), data),
           sphere_file(replaced(fields, "pcm", "PCM ; a comment"), data),
           sphere_file(replaced(fields, "sample_count", "other"), data),
           sphere_file(replaced(fields, "sample_coding", "other"), data),
           sphere_file(replaced(fields, "sample_n_bytes", "other"), data),
       }) {
    const Loaded loaded = try_load(source_with(file, "misnamed.wav"));
    INFO(file.substr(0, 200), loaded.error);
    CHECK(loaded.samples == sound.samples);
    CHECK(loaded.remarks.empty());
  }
  CHECK_HAS(try_load(source_with(sphere_file(fields, data.substr(0, 999)))).remarks, "cut short");
}

TEST_CASE("SPHERE is read past a stale sample count, and through joined files") {
  const std::vector<int> values = wandering(8000, 2000, 1);
  const std::vector<float> samples = on_full_scale(values);
  for (const std::string coding : {"pcm", "pcm,embedded-shorten-v2.00"}) {
    const std::string data = coding == "pcm" ? pcm_bytes({8000, samples}) : shorten({values});
    const Loaded stale = try_load(source_with(sphere_file(sphere_fields(800, 1, coding), data)));
    CHECK(stale.samples == samples);
    CHECK_HAS(stale.remarks, "too small a size");
    const std::string file = sphere_file(sphere_fields(8000, 1, coding), data);
    const Loaded joined = try_load(source_with(file + file));
    REQUIRE(joined.samples.size() == 16000);
    CHECK(std::equal(samples.begin(), samples.end(), &joined.samples[8000]));
    CHECK(joined.remarks == "");
  }
}

TEST_CASE("SPHERE whose channels are not interleaved is refused") {
  const std::string field = "channels_interleaved -s5 FALSE\n";
  CHECK_HAS(try_load(source_with(sphere_file(field + sphere_fields(1, 2, "pcm"), "1234"))).error,
            "channels_interleaved 'false'");
  CHECK(try_load(source_with(sphere_file(field + sphere_fields(2, 1, "pcm"), "1234"))).error == "");
}

TEST_CASE("a SPHERE field that cannot be guessed is named") {
  const auto error_with = [](const char* coding, const char* from, const char* to) {
    return try_load(
               source_with(sphere_file(replaced(sphere_fields(2, 1, coding), from, to), "1234")))
        .error;
  };
  for (const char* field : {"sample_rate", "channel_count", "sample_byte_format"}) {
    CHECK_HAS(error_with("pcm", field, "other"), std::string("has no ") + field);
  }
  CHECK_HAS(error_with("ulaw", "sample_coding", "other"), "has no sample_coding");
  CHECK_HAS(error_with("pcm", "pcm", "pcm,embedded-wavpack"),
            "sample_coding 'pcm,embedded-wavpack'");
  CHECK_HAS(error_with("pcm", "8000", "fast"), "sample_rate 'fast'");
  CHECK_HAS(error_with("ulaw", "n_bytes -i 1", "n_bytes -i 2"), "sample_n_bytes '2'");
  CHECK_HAS(try_load(source_with(sphere_file(sphere_fields(2, 1, "pcm"), ""))).error, "no samples");
}

TEST_CASE("every G.711 code decodes as SoX has it, in SPHERE and without a header") {
  const Scratch scratch;
  std::string codes;
  for (int code = 0; code < 256; ++code) codes += static_cast<char>(code);
  for (const std::string law : {"u", "a"}) {
    const std::string name = "codes." + law + "l";
    scratch.write(name, codes);
    must_run(scratch, "sox -r 8000 -c 1 " + name + " -e signed -b 16 linear.wav");
    const std::vector<float> expected = try_load({scratch / "linear.wav"}).samples;
    REQUIRE(expected.size() == 256);
    CHECK(try_load({scratch / name}).samples == expected);
    CHECK(try_load(source_with(sphere_file(sphere_fields(256, 1, law + "law"), codes))).samples ==
          expected);
  }
}

TEST_CASE("shorten gives back what was coded, for seeded random settings") {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 40; ++round) {
    const ShortenOptions options{1 + static_cast<int>(random() % 2), round % 2 == 0 ? 3 : 5,
                                 1 + random() % 200, random() % 5, static_cast<int>(random() % 4)};
    const std::size_t frames = 1 + random() % 1500;
    std::vector<std::vector<int>> channels(1 + random() % 3);
    for (auto& channel : channels) channel = wandering(frames, 32767 >> options.shift, random());
    audio::Source source = source_with(shortened_sphere(channels, options));
    source.channel = static_cast<int>(random() % channels.size());
    const Loaded loaded = try_load(source);
    INFO(round, loaded.error);
    CHECK(loaded.samples == on_full_scale(channels[*source.channel], options.shift));
    CHECK(loaded.remarks.empty());
  }
}

TEST_CASE("another decoder agrees on shorten's predictors, means and bit shift") {
  const Scratch scratch;
  for (const int shift : {0, 3}) {
    scratch.write("a.sph", shortened_sphere({wandering(4000, 4000, 1)}, {.shift = shift}));
    must_run(scratch, "ffmpeg -v error -y -i a.sph a.wav");
    const std::vector<float> samples = try_load({scratch / "a.sph"}).samples;
    CHECK(samples.size() == 4000);
    CHECK(samples == try_load({scratch / "a.wav"}).samples);
  }
}

TEST_CASE("shorten codes mu-law by the rank of each level") {
  const auto decoded = [](const std::vector<int>& ranks, int type, int shift) {
    return try_load(source_with(shortened_sphere({ranks}, {.type = type, .shift = shift}))).samples;
  };
  CHECK(decoded({0, 1, 16, 127, -1, -2, -128}, 8, 0) ==
        on_full_scale({0, 8, 132, 32124, 0, -8, -32124}));
  CHECK(decoded({0, 1, -1, -127, -128}, 0, 0) == on_full_scale({0, 8, -8, -32124, 0}));
  CHECK(decoded({0, 1, 7, 8, 9, -2}, 8, 1) == on_full_scale({0, 16, 112, 132, 148, -16}));
}

TEST_CASE("shorten that is cut anywhere gives the start of its samples, and says so") {
  const std::vector<int> values = wandering(300, 2000, 1);
  const std::vector<float> whole = on_full_scale(values);
  const std::string file = shortened_sphere({values}, {.block_size = 32});
  for (std::size_t size = 1020; size + 2 < file.size(); ++size) {
    const Loaded loaded = try_load(source_with(file.substr(0, size)));
    CHECK_HAS(loaded.remarks + loaded.error, " short");
    CHECK(std::equal(loaded.samples.begin(), loaded.samples.end(), whole.begin()));
  }
}

}  // namespace earmark::testing
