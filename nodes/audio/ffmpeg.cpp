#include "nodes/audio/ffmpeg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "nodes/audio/limits.hpp"

namespace earmark::audio {
namespace {

std::unique_ptr<Process> run_on(const Slice& file, std::string_view demuxer,
                                std::vector<std::string> words,
                                const std::vector<std::string>& after_input) {
  // These streams list their tracks nowhere, or without their formats, and a track may start late.
  if (demuxer.starts_with("mpeg")) {
    words.insert(words.end(), {"-analyzeduration", "120M", "-probesize", "50M"});
  }
  // Opened by name, the input can seek.
  words.insert(words.end(),
               {"-protocol_whitelist", "file,subfile", "-f", std::string(demuxer), "-i",
                fmt::format("subfile,,start,{},end,{},,:file:/dev/stdin", file.offset,
                            file.offset + file.size)});
  words.insert(words.end(), after_input.begin(), after_input.end());
  try {
    return std::make_unique<Process>(words, file.blob->share());
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::no_such_file_or_directory) throw;
    throw std::runtime_error(fmt::format(
        "is in a form that needs the {} program; install ffmpeg, or convert the file to WAV",
        words[0]));
  }
}

/// ffprobe leaves out a time that it does not know.
std::optional<double> start_of(const nlohmann::json& object) {
  if (!object.contains("start_time")) return {};
  return std::stod(object["start_time"].get<std::string>());
}

/// A transport stream's programmes each have a clock of their own.
double programme_start_s(nlohmann::json& report, const nlohmann::json& stream) {
  for (nlohmann::json& programme : report["programs"]) {
    bool holds_stream = false;
    std::vector<double> starts;
    for (const nlohmann::json& member : programme["streams"]) {
      holds_stream |= member.value("index", -1) == stream.value("index", 0);
      if (const auto start_s = start_of(member)) starts.push_back(*start_s);
    }
    if (holds_stream && !starts.empty()) return std::ranges::min(starts);
  }
  return start_of(report["format"]).value_or(0);
}

}  // namespace

std::unique_ptr<Process> run_ffmpeg(const FfmpegTrack& track, std::uint64_t from_s,
                                    std::initializer_list<std::string> output) {
  // By default, ffmpeg closes any gap of over 10 s in a stream whose clock may jump.
  std::vector<std::string> words{"ffmpeg",
                                 "-nostdin",
                                 "-v",
                                 "level+warning",
                                 "-threads",
                                 "1",
                                 "-dts_delta_threshold",
                                 std::to_string(max_gap_s)};
  if (from_s > 0) words.insert(words.end(), {"-ss", std::to_string(from_s)});
  std::vector<std::string> after{
      "-map", fmt::format("0:a:{}", track.number), "-map_metadata", "-1", "-map_chapters", "-1"};
  after.insert(after.end(), output);
  return run_on(track.file, track.demuxer, std::move(words), after);
}

std::vector<TrackStart> probe_tracks(const Slice& file, std::string_view demuxer) {
  std::vector<std::string> words{
      "ffprobe",
      "-v",
      "quiet",
      "-of",
      "json",
      "-show_entries",
      "program=program_id:stream=index,codec_type,start_time:format=start_time"};
  // A program stream's track is only found where its first packet is.
  if (demuxer == "mpeg") words.emplace_back("-count_packets");
  const auto ffprobe = run_on(file, demuxer, std::move(words), {});
  nlohmann::json report = nlohmann::json::parse(ffprobe->read_all(), nullptr, false);
  std::vector<TrackStart> tracks;
  if (!ffprobe->wait() || !report.is_object()) return tracks;  // Decoding it gives the cause.
  for (const nlohmann::json& stream : nlohmann::json(report["streams"])) {
    if (stream.value("codec_type", "") != "audio") continue;
    const double programme_s = programme_start_s(report, stream);
    const double lead_s = start_of(stream).value_or(programme_s) - programme_s;
    tracks.push_back({programme_s, lead_s > 0 && lead_s < max_gap_s ? lead_s : 0});
  }
  return tracks;
}

}  // namespace earmark::audio
