// ffmpeg hands over its frames in Matroska, with their times, and they are placed here. Its own
// filter for that forgets the time whenever the format changes, and holds a whole gap in memory.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "nodes/audio/ebml.hpp"
#include "nodes/audio/ffmpeg.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/audio/limits.hpp"

namespace earmark::audio {
namespace {

/// Added to the times that are handed over, since Matroska has no negative ones.
constexpr int handover_offset_s = 10;
/// Recorders stamp their frames by a clock that is this unsteady.
constexpr double max_jitter_s = 0.06;
/// A frame that is due earlier than this was stamped by a clock that has been set back.
constexpr double max_overlap_s = 1;

/// The rest only count their frames, and ffmpeg's count goes wrong where the rate changes.
bool has_timestamps(std::string_view demuxer) {
  return is_among(demuxer,
                  {"mov", "matroska", "avi", "asf", "flv", "rm", "mxf", "mpeg", "mpegts", "ogg"});
}

class FfmpegDecoder : public Decoder {
 public:
  explicit FfmpegDecoder(FfmpegTrack track) : track_(std::move(track)) {
    start(0);
    if (!next_block()) throw std::runtime_error(std::string(no_samples));
  }

  std::size_t read(std::span<float> out) override {
    while (silence_ == 0 && samples_.empty()) {
      if (!next_block()) return 0;
    }
    const std::size_t room = out.size() / format_.channels;
    if (silence_ > 0) {
      const std::size_t frames = std::min(silence_, room);
      std::fill_n(out.begin(), frames * format_.channels, 0.0F);
      silence_ -= frames;
      return frames;
    }
    const std::size_t frames = std::min(samples_.size() / frame_bytes(), room);
    std::memcpy(out.data(), samples_.data(), frames * frame_bytes());
    samples_.remove_prefix(frames * frame_bytes());
    return frames;
  }

  /// Starts again, in containers that have an index, when that saves more than it costs.
  std::uint64_t seek(std::uint64_t frame) override {
    const std::uint64_t seconds = frame / format_.rate_hz;
    if (seconds < 60 || !is_among(track_.demuxer, {"mov", "matroska"})) return 0;
    start(seconds - 1);
    return (seconds - 1) * format_.rate_hz;
  }

 private:
  std::size_t frame_bytes() const { return sizeof(float) * format_.channels; }

  void start(std::uint64_t from_s) {
    ffmpeg_ = run_ffmpeg(
        track_, from_s,
        {"-max_error_rate", "1", "-c:a", "pcm_f32le", "-output_ts_offset",
         std::to_string(handover_offset_s), "-write_crc32", "0", "-f", "matroska", "pipe:1"});
    blocks_.emplace([this](std::span<char> out) { return ffmpeg_->read(out); });
    shift_s_ = track_.lead_s - handover_offset_s;
    last_ms_.reset();
    samples_ = {};
    silence_ = 0;
    placed_ = 0;
  }

  bool next_block() {
    const auto block = blocks_->next();
    if (!block) {
      finish();
      return false;
    }
    format_ = checked_format(blocks_->rate_hz(), blocks_->channels());
    samples_ = block->bytes.substr(0, block->bytes.size() / frame_bytes() * frame_bytes());
    if (has_timestamps(track_.demuxer)) place(block->time_ms);
    placed_ += silence_ + samples_.size() / frame_bytes();
    return true;
  }

  /// Puts silence before a block that is due later, and shortens one that is overdue.
  void place(std::int64_t time_ms) {
    const std::optional<std::int64_t> before_ms = std::exchange(last_ms_, time_ms);
    const double wait_s = static_cast<double>(time_ms) / 1000 + shift_s_ -
                          static_cast<double>(placed_) / format_.rate_hz;
    if (std::abs(wait_s) < (before_ms ? max_jitter_s : 0.001)) return;
    // Where times run backwards, ffmpeg repeats the last one.
    if (wait_s < 0 && before_ms && time_ms <= *before_ms + 1) return;
    if (wait_s > max_gap_s || wait_s < -max_overlap_s) {
      shift_s_ -= wait_s;
      return;
    }
    const std::size_t frames = std::llround(std::abs(wait_s) * format_.rate_hz);
    if (wait_s > 0) {
      silence_ = frames;
    } else {
      samples_.remove_prefix(std::min(frames * frame_bytes(), samples_.size()));
    }
  }

  void finish() {
    const bool has_succeeded = ffmpeg_->wait();
    const std::string cause = complaint();
    if (has_succeeded) {
      if (!cause.empty()) remark("damaged or cut short: ffmpeg says " + cause);
      return;
    }
    if (cause.starts_with("Stream map")) {
      throw std::runtime_error(track_.number == 0 ? "has no audio track"
                                                  : "ffmpeg cannot find this track's start");
    }
    throw std::runtime_error(
        fmt::format("ffmpeg cannot decode it: {}", cause.empty() ? "it stopped early" : cause));
  }

  /// Its first error, without the prefix, which holds an address that differs from run to run.
  std::string complaint() const {
    // In an MPEG stream, ffmpeg also calls the packet before a splice corrupt.
    std::string line = track_.demuxer.starts_with("mpeg")
                           ? ffmpeg_->complaint({"[error]", "[fatal]"})
                           : ffmpeg_->complaint({"[error]", "[fatal]", "corrupt"});
    for (const std::string_view prefix_end : {"] ", "/dev/stdin: "}) {
      const std::size_t found = line.rfind(prefix_end);
      if (found != std::string::npos) line.erase(0, found + prefix_end.size());
    }
    return line;
  }

  FfmpegTrack track_;
  std::unique_ptr<Process> ffmpeg_;
  std::optional<ebml::BlockReader> blocks_;
  double shift_s_ = 0;  ///< From a block's time to its place.
  std::optional<std::int64_t> last_ms_;
  std::size_t silence_ = 0;  ///< Frames, to come before `samples_`.
  std::string_view samples_;
  std::uint64_t placed_ = 0;  ///< Frames up to the end of `samples_`.
};

}  // namespace

DecoderPointer open_ffmpeg(FfmpegTrack track) {
  return std::make_unique<FfmpegDecoder>(std::move(track));
}

}  // namespace earmark::audio
