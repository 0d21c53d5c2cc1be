#pragma once

#include "nodes/audio/decoder.hpp"
#include "nodes/audio/process.hpp"

// The ffmpeg and ffprobe programs. With the demuxer named, they never take a file for a playlist
// or anything else that opens more.
namespace earmark::audio {

struct FfmpegTrack {
  Slice file;
  std::string demuxer;
  int number = 0;     ///< Among the audio tracks, from 0.
  double lead_s = 0;  ///< Added to the times that ffmpeg gives.
};

/// Starts ffmpeg on the track, from `from_s` on.
std::unique_ptr<Process> run_ffmpeg(const FfmpegTrack& track, std::uint64_t from_s,
                                    std::initializer_list<std::string> output);

/// Puts each frame at the time that the container gives it, with silence in the gaps.
DecoderPointer open_ffmpeg(FfmpegTrack track);

/// When an audio track begins, on its container's clock.
struct TrackStart {
  double programme_s = 0;  ///< The first of the streams that are played with it.
  double programme_end_s = 0;
  /// How much later the track itself does. In MPEG streams, ffmpeg leaves this out of its times.
  double lead_s = 0;
};

/// One for each audio track, from ffprobe.
std::vector<TrackStart> probe_tracks(const Slice& file, std::string_view demuxer);
double probe_lead_s(const FfmpegTrack& track);

}  // namespace earmark::audio
