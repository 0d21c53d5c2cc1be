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
std::optional<double> seconds_in(const nlohmann::json& stream, const char* field) {
  if (!stream.contains(field)) return {};
  return std::stod(stream[field].get<std::string>());
}

/// The streams that are played with one. A transport stream's programmes each have their own clock.
nlohmann::json programme_of(nlohmann::json& report, const nlohmann::json& stream) {
  for (nlohmann::json& programme : report["programs"]) {
    for (const nlohmann::json& member : programme["streams"]) {
      if (member.value("index", -1) == stream.value("index", 0)) return programme["streams"];
    }
  }
  return report["streams"];
}

TrackStart start_among(const nlohmann::json& programme, const nlohmann::json& stream) {
  std::vector<double> times_s;
  for (const nlohmann::json& member : programme) {
    const auto start_s = seconds_in(member, "start_time");
    if (!start_s) continue;
    times_s.insert(times_s.end(),
                   {*start_s, *start_s + seconds_in(member, "duration").value_or(0)});
  }
  if (times_s.empty()) return {};
  const auto [first_s, last_s] = std::ranges::minmax(times_s);
  const double wait_s = seconds_in(stream, "start_time").value_or(first_s) - first_s;
  return {first_s, last_s, wait_s < max_gap_s ? wait_s : 0};
}

}  // namespace

std::unique_ptr<Process> run_ffmpeg(const FfmpegTrack& track, std::uint64_t from_s,
                                    std::initializer_list<std::string> output) {
  std::vector<std::string> words{"ffmpeg", "-nostdin", "-v", "level+warning", "-threads", "1"};
  // By default, ffmpeg closes any gap of over 10 s in a stream whose clock may jump.
  words.insert(words.end(), {"-dts_delta_threshold", std::to_string(max_gap_s)});
  if (from_s > 0) words.insert(words.end(), {"-ss", std::to_string(from_s)});
  std::vector<std::string> after{
      "-map", fmt::format("0:a:{}", track.number), "-map_metadata", "-1", "-map_chapters", "-1"};
  after.insert(after.end(), output);
  return run_on(track.file, track.demuxer, std::move(words), after);
}

std::vector<TrackStart> probe_tracks(const Slice& file, std::string_view demuxer) {
  const std::string fields = "program=program_id:stream=index,codec_type,start_time,duration";
  std::vector<std::string> words{"ffprobe", "-v", "quiet", "-of", "json", "-show_entries", fields};
  // A program stream's track is only found where its first packet is.
  if (demuxer == "mpeg") words.emplace_back("-count_packets");
  const auto ffprobe = run_on(file, demuxer, std::move(words), {});
  nlohmann::json report = nlohmann::json::parse(ffprobe->read_all(), nullptr, false);
  std::vector<TrackStart> tracks;
  if (!ffprobe->wait() || !report.is_object()) return tracks;  // Decoding it gives the cause.
  for (const nlohmann::json& stream : nlohmann::json(report["streams"])) {
    if (stream.value("codec_type", "") != "audio") continue;
    tracks.push_back(start_among(programme_of(report, stream), stream));
  }
  return tracks;
}

double probe_lead_s(const FfmpegTrack& track) {
  const std::vector<TrackStart> starts = probe_tracks(track.file, track.demuxer);
  return track.number < std::ssize(starts) ? starts[track.number].lead_s : 0;
}

}  // namespace earmark::audio
