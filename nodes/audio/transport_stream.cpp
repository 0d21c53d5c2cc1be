// ffmpeg takes a transport stream's tracks from its start, and misses those that come later or
// change their codec. So it is given one part at a time.

#include <algorithm>
#include <stdexcept>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/ffmpeg.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/transport_parts.hpp"

namespace earmark::audio {
namespace {

/// Plays a track through the parts, on one timeline.
struct TransportParts {
  Slice rest;
  int track = 0;
  std::optional<double> origin_s;  ///< The stream's clock at the timeline's start.
  double end_s = 0;                ///< On the timeline, of the last part's longest stream.

  DecoderPointer operator()(double played_s) {
    while (rest.size > 0) {
      const Slice part = take_transport_part(rest);
      const std::vector<TrackStart> tracks = probe_tracks(part, "mpegts");
      if (tracks.empty()) continue;
      return open_track(track, static_cast<int>(tracks.size()), [&](int number) {
        const TrackStart& start = tracks[number];
        double wait_s = start.programme_s - origin_s.value_or(start.programme_s) - played_s;
        // Unless the clock runs on from the part before, this one follows its end.
        if (!origin_s || wait_s + start.lead_s < -1 || wait_s > max_gap_s) {
          wait_s = std::clamp<double>(end_s - played_s, 0, max_gap_s);
          origin_s = start.programme_s - played_s - wait_s;
        }
        end_s = start.programme_end_s - *origin_s;
        return open_ffmpeg({part, "mpegts", number, wait_s + start.lead_s});
      });
    }
    return nullptr;
  }
};

}  // namespace

int count_transport_tracks(Slice stream) {
  std::size_t most = 0;
  while (stream.size > 0) {
    most = std::max(most, probe_tracks(take_transport_part(stream), "mpegts").size());
  }
  return static_cast<int>(most);
}

DecoderPointer open_transport_stream(const Slice& stream, int track) {
  TransportParts parts{stream, track};
  DecoderPointer first = parts(0);
  if (!first) throw std::runtime_error("has no audio track");
  return chain(std::move(first), parts);
}

}  // namespace earmark::audio
