#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nodes/audio/blob.hpp"

namespace earmark::audio {

struct Format {
  int rate_hz = 0;
  int channels = 0;
  int centre = 2;  ///< The centre's channel, should this be surround sound.
  bool operator==(const Format&) const = default;
};

/// Throws when the rate or the number of channels is past the limits.
Format checked_format(double rate_hz, std::int64_t channels);

inline constexpr std::string_view cut_short =
    "cut short: the file ends early, and what is there was used";
inline constexpr std::string_view partly_damaged =
    "damaged: a part could not be decoded and was left out, so later times may be early";
inline constexpr std::string_view stale_size =
    "its header gives too small a size; the whole file was used";
inline constexpr std::string_view no_samples = "is too short: it has a header and no samples";

class Decoder;
using DecoderPointer = std::unique_ptr<Decoder>;

/// Gives another decoder of a recording, for which a seek to `frame` is cheap. Frames must rise.
/// Null past the end, or past a break.
using Branches = std::function<DecoderPointer(std::uint64_t frame)>;

void add_once(std::vector<std::string>& remarks, std::string_view text);

/// A recording's frames, first to last, at its own rate. Full scale is 1.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// That of the frames last read. It can change where recordings were joined.
  const Format& format() const { return format_; }
  /// Writes whole interleaved frames and returns how many: perhaps fewer than fit, 0 at the end.
  /// `out` has room for a frame of `max_channels`.
  virtual std::size_t read(std::span<float> out) = 0;
  /// Before the first read, goes to `frame` or as near before it as is cheap, and says where.
  virtual std::uint64_t seek(std::uint64_t /*frame*/) { return 0; }
  /// Frames that are certain to come, never a header's claim; 0 when that is not known.
  virtual std::uint64_t frames_left() const { return 0; }
  /// Asked before the first read. Empty for a form that can only be read from its start.
  virtual Branches branches() const { return {}; }
  /// What the user should know of the frames read so far.
  const std::vector<std::string>& remarks() const { return remarks_; }
  void remark(std::string_view text) { add_once(remarks_, text); }

 protected:
  Format format_;

 private:
  std::vector<std::string> remarks_;
};

/// Gives the part of a joined recording that comes after `played_s`; null at the end.
using NextPart = std::function<DecoderPointer(double played_s)>;

/// Plays `first`, then what `next` gives.
DecoderPointer chain(DecoderPointer first, NextPart next);

/// A track of one part of a joined recording. Where the part has too few `tracks`, it is silence
/// as long as the first.
DecoderPointer open_track(int track, int tracks, const std::function<DecoderPointer(int)>& open);

}  // namespace earmark::audio
