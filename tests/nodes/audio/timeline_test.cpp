#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "nodes/audio/content_hash.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/audio/windows.hpp"
#include "nodes/audio/write_wav.hpp"
#include "tests/nodes/audio/sounds.hpp"

// A marker is put at a known time, and sent through each container and codec.
namespace earmark::testing {
namespace {

constexpr double clip_s = 5;

struct Container {
  std::string extension;
  std::string codec;  ///< ffmpeg's name, and any options.
  std::string video;  ///< A codec for a picture beside the sound.
};

/// Those that give each frame a time.
const std::vector<Container> timed_containers{
    {"mkv", "ac3", "mpeg4"},
    {"mkv", "flac", "mpeg4"},
    {"mka", "pcm_s16le", ""},
    {"webm", "libopus", "libvpx"},
    {"webm", "libvorbis", ""},
    {"mp4", "aac", "mpeg4"},
    {"mov", "libmp3lame", ""},
    {"ts", "aac", "mpeg2video"},
    {"ts", "mp2", "mpeg2video"},
    {"m2ts", "ac3", "mpeg2video"},
    {"mpg", "mp2", "mpeg2video"},
    {"flv", "aac", "flv"},
    {"wmv", "wmav2", "wmv2"},
    {"opus", "libopus", ""},
    {"ogg", "libvorbis", ""},
    {"ogv", "libvorbis", "libtheora"},
    {"opus", "libopus -page_duration 20000", ""},
};

const std::vector<Container> other_containers{
    {"wav", "pcm_s16le"}, {"flac", "flac"},      {"mp3", "libmp3lame"}, {"aac", "aac"},
    {"ac3", "ac3"},       {"aiff", "pcm_s16be"}, {"au", "pcm_mulaw"},   {"caf", "pcm_s16le"},
    {"w64", "pcm_s16le"}, {"avi", "mp2"},        {"oga", "flac"},       {"webm", "libopus -live 1"},
};

std::optional<double> marker_in(const audio::Waveform& sound) {
  const auto loud = std::ranges::find_if(sound.samples, [](float x) { return std::abs(x) > 0.1F; });
  if (loud == sound.samples.end()) return {};
  return static_cast<double>(loud - sound.samples.begin()) / sound.rate_hz;
}

/// Holds `plain.wav`, which is faint noise, and `marked.wav`, which has a beep in it.
struct MarkedFiles : Scratch {
  std::mt19937 random{17};
  double marker_s = 0;

  double draw(double low, double high) { return low + (high - low) * (random() % 1000) / 1000; }

  /// Moves the marker.
  void remake() {
    audio::Waveform sound{8000, std::vector<float>(static_cast<std::size_t>(clip_s * 8000))};
    for (float& sample : sound.samples) sample = static_cast<float>(draw(-0.01, 0.01));
    audio::write_wav(path() / "plain.wav", sound);
    marker_s = draw(3.2, 4.2);
    for (int i = 0; i < 2400; ++i) {
      sound.samples[static_cast<std::size_t>(marker_s * 8000) + i] =
          0.7F * std::sin(static_cast<float>(i) * std::numbers::pi_v<float> / 4);
    }
    audio::write_wav(path() / "marked.wav", sound);
  }

  void ffmpeg(const std::string& words) const { must_run(*this, "ffmpeg -v error -y " + words); }

  static std::string picture(double seconds) {
    return fmt::format("-f lavfi -i color=s=32x32:r=25:d={}", seconds);
  }

  /// Both the windows that a scan reads and a span that is read again must have the marker.
  void check(const std::string& name, double expected_s, std::optional<int> track = {}) const {
    audio::Source source{.path = path() / name, .channel = 0};
    if (track) source = audio::track_of(source, *track);
    double found_s = -1;
    std::string remarks;
    std::optional<double> again_s;
    CHECK(error_of([&] {
            audio::WindowReader reader(source, 8000, 7);
            while (!reader.finished()) {
              const audio::Window window = reader.next().at(0);
              const auto at_s = marker_in(window.audio);
              if (at_s && found_s < 0) found_s = window.start_s + *at_s;
            }
            for (const std::string& remark : reader.remarks()) remarks += remark;
            source.start_s = std::max(found_s - 0.25, 0.0);
            source.end_s = found_s + 0.25;
            again_s = marker_in(audio::load(source, 8000));
          }) == "");
    CHECK(std::abs(found_s - expected_s) < 0.1);
    CHECK(std::abs(again_s.value_or(-1) - 0.25) < 0.02);
    INFO(remarks);
    CHECK(remarks.find("damaged") == std::string::npos);
    CHECK(remarks.find("cut short") == std::string::npos);
  }
};

}  // namespace

TEST_CASE_FIXTURE(MarkedFiles, "a marker keeps its time after a gap") {
  for (const Container& form : timed_containers) {
    // The long gap takes the marker to where a span is sought, and not read up to.
    for (const double gap_s : {draw(1.5, 8), draw(60, 70)}) {
      INFO(form.extension, " ", form.codec, " ", gap_s);
      remake();
      ffmpeg(fmt::format(
          "-i marked.wav -af 'aresample=48000,asetpts=PTS+gte(T\\,2)*{}/TB' -c:a {} a.{}", gap_s,
          form.codec, form.extension));
      check("a." + form.extension, marker_s + gap_s);
    }
  }
}

TEST_CASE_FIXTURE(MarkedFiles, "a marker keeps its time on a second track that starts late") {
  for (const Container& form : timed_containers) {
    if (form.video.empty()) continue;
    const double late_s = draw(0.5, 20);
    INFO(form.extension, " ", form.codec, " ", late_s);
    remake();
    const bool has_one_track = form.extension == "flv";
    ffmpeg(
        fmt::format("{} -i plain.wav -itsoffset {} -i marked.wav -map 0 {} -map 2 -ar 48000 "
                    "-c:v {} -c:a {} a.{}",
                    picture(late_s + clip_s), late_s, has_one_track ? "" : "-map 1", form.video,
                    form.codec, form.extension));
    check("a." + form.extension, marker_s + late_s, has_one_track ? 0 : 1);
  }
}

TEST_CASE_FIXTURE(MarkedFiles, "a marker keeps its time in the second of joined files") {
  for (const auto* forms : {&timed_containers, &other_containers}) {
    for (const Container& form : *forms) {
      remake();
      // The second file has the first one's format, or another rate and number of channels.
      const int channels = 1 + static_cast<int>(random() % 2);
      const int rate_hz = form.codec.starts_with("libopus") ? 24000 : 32000;
      ffmpeg(
          fmt::format("-i plain.wav -i marked.wav -map 0 -ar 48000 -ac {2} -c:a {0} a.{1} "
                      "-map 1 -ar 48000 -ac {2} -c:a {0} same.{1} "
                      "-map 1 -ar {4} -ac {3} -c:a {0} other.{1}",
                      form.codec, form.extension, channels, 3 - channels, rate_hz));
      // A codec rounds the first file to its frames.
      const double first_s =
          audio::load({.path = path() / ("a." + form.extension), .channel = 0}, 8000).seconds();
      CHECK(std::abs(first_s - clip_s) < 0.1);
      for (const std::string second : {"same.", "other."}) {
        INFO(second, form.extension, " ", form.codec, " ", channels);
        write("joined", read("a." + form.extension) + read(second + form.extension));
        check("joined", first_s + marker_s);
      }
    }
  }
}

TEST_CASE_FIXTURE(MarkedFiles, "a marker keeps its time where a broadcast changes") {
  remake();
  ffmpeg(
      "-i plain.wav -i marked.wav -map 0 -ar 48000 -ac 2 a.ac3 -map 1 -ar 48000 "
      "-af 'pan=5.1|FL=c0|FC=c0' b.ac3 -map 0 -ar 48000 a.ts "
      "-map 1 -ar 48000 -c:a aac codec.ts -map 1 -ar 48000 -mpegts_start_pid 900 id.ts "
      "-map 1 -ar 48000 -c:a ac3 -output_ts_offset 30 later.ts "
      "-map 0 -map 1 -ar 48000 tracks.ts");
  write("both.ac3", read("a.ac3") + read("b.ac3"));
  ffmpeg("-i both.ac3 -c copy layout.ts -c copy layout.mkv");
  for (const std::string name : {"both.ac3", "layout.ts", "layout.mkv"}) {
    INFO(name);
    check(name, clip_s + marker_s);
  }
  for (const std::string name : {"codec.ts", "id.ts", "later.ts", "tracks.ts"}) {
    INFO(name);
    write("joined", read("a.ts") + read(name));
    check("joined", (name == "later.ts" ? 30 : clip_s) + marker_s, name == "tracks.ts" ? 1 : 0);
  }
  ffmpeg(picture(9) +
         " -itsoffset 2 -i plain.wav -itsoffset 1 -i marked.wav "
         "-map 0 -map 1 -ar 48000 late.ts -map 0 -map 2 -ar 48000 next.ts");
  write("joined", read("late.ts") + read("next.ts"));
  check("joined", 9 + 1 + marker_s);
  write("caught", read("a.ts").substr(read("a.ts").size() - 100) + read("codec.ts"));
  check("caught", marker_s);
}

TEST_CASE_FIXTURE(MarkedFiles,
                  "an Ogg file starts at its first page, and keeps time past a lost one") {
  remake();
  for (const std::string name : {"a.opus", "a.ogg"}) {
    INFO(name);
    ffmpeg("-i marked.wav -ar 48000 -output_ts_offset 500 " + name);
    check(name, marker_s);
    std::string bytes = read(name);
    const Loaded holed = try_load(source_with(bytes.replace(bytes.size() / 2, 9, 9, 'x')));
    CHECK_HAS(holed.remarks, "damaged");
    CHECK(std::abs(marker_in({8000, holed.samples}).value_or(0) - marker_s) < 0.1);
  }
}

TEST_CASE_FIXTURE(MarkedFiles, "a marker keeps its time in AMR that starts after the picture") {
  remake();
  must_run(*this, "sox marked.wav -C 7 -t amr-nb a.amr");
  ffmpeg(picture(9) + " -itsoffset 3 -i a.amr -c:v mpeg4 -c:a copy a.3gp");
  check("a.3gp", 3 + marker_s);
}

TEST_CASE_FIXTURE(MarkedFiles, "a walk gives every audio track, under a name that finds it again") {
  remake();
  const auto walk = [&](const std::string& name,
                        audio::Walker::Tracks tracks = audio::Walker::Tracks::each) {
    std::string text;
    for (audio::Walker walker({path() / name}, {}, tracks); const auto entry = walker.next();) {
      const Loaded loaded = try_load(entry->source);
      text +=
          entry->source.path.substr(path().string().size() + 1) +
          (entry->kind == audio::Entry::Kind::failed ? " " + entry->cause : " " + loaded.error) +
          (marker_in({8000, loaded.samples}) ? "marked\n" : "\n");
    }
    return text;
  };
  for (const std::string name : {"a.mp4", "a.mkv", "a.avi", "a.wma", "a.ts", "a.mpg", "a.ogg"}) {
    ffmpeg("-i plain.wav -i marked.wav -map 0 -map 1 -ar 32000 " + name);
    CHECK(walk(name) == fmt::format("{0}/track1 \n{0}/track2 marked\n", name));
  }
  must_run(*this, "tar -cf c.tar a.mp4 marked.wav");
  CHECK(walk("c.tar") ==
        "c.tar/a.mp4/track1 \nc.tar/a.mp4/track2 marked\nc.tar/marked.wav marked\n");
  for (const std::string name : {"a.mp4/track2", "c.tar/a.mp4/track2", "marked.wav/track1"}) {
    CHECK(walk(name, audio::Walker::Tracks::named) == name + " marked\n");
  }
  CHECK_HAS(walk("a.mp4/track3"), "holds nothing of this name");
  CHECK_HAS(walk("a.mp4", audio::Walker::Tracks::named), "has 2 audio tracks; say which");
  const audio::Source file{path() / "a.mp4"};
  CHECK(audio::content_hash(audio::track_of(file, 0)) == audio::content_hash(file));
  CHECK(audio::content_hash(audio::track_of(file, 1)) != audio::content_hash(file));
}

TEST_CASE_FIXTURE(MarkedFiles, "surround sound says which side is its centre") {
  remake();
  audio::write_wav(path() / "talk.wav", spoken(0, clip_s));
  ffmpeg(
      "-i marked.wav -i talk.wav -filter_complex "
      "'amerge,pan=5.1|FL=c0|FR=c0|FC=c1,aresample=32000,asplit[a][b]' "
      "-map [a] -c:a ac3 a.mkv -map [b] a.ogg");
  for (const std::string name : {"a.mkv:C", "a.ogg:B"}) {
    audio::Source source = audio::source_of(path() / name);
    CHECK(resemblance(spoken(0, clip_s).samples, try_load(source).samples, 100) > 0.8);
    source.channel.reset();
    CHECK(try_load(source).error.ends_with("centre, which is " + (path() / name).string()));
  }
}

}  // namespace earmark::testing
