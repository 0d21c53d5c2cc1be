#pragma once

#include <vector>

#include "nodes/audio/decoder.hpp"
#include "nodes/audio/open_source.hpp"
#include "nodes/audio/rate.hpp"
#include "nodes/audio/resampler.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::audio {

/// Samples for each channel, all of one length.
using Channels = std::vector<std::vector<float>>;

/// Finite, and not far past full scale.
bool are_usable(std::span<const float> samples);

/// Streams a source's time span through one decoder, at a wanted rate: its named side, or else
/// every channel. Errors give the cause and leave the name to the caller.
class SerialReader {
 public:
  SerialReader(const Source& source, Rate rate);

  /// Decodes until each channel holds more than `count` samples, or the span ends.
  void fill(std::size_t count);
  /// What has been decoded. The caller removes what it has used.
  Channels& channels() { return channels_; }
  /// That of the recording's start.
  const Format& format() const { return opening_.format; }
  bool finished() const { return finished_; }
  /// Samples that are certain to come; 0 when that is not known.
  std::uint64_t samples_left() const;
  /// Whether it has nothing to decompress or resample.
  bool only_copies() const { return format_.rate_hz == rate_.hz && decoder_->frames_left() > 0; }
  const std::vector<std::string>& remarks() const { return decoder_->remarks(); }
  /// Throws if the file has been written to since it was opened.
  void check_unchanged() const {
    if (blob_) blob_->check_unchanged();
  }

  /// Another reader of the span from `offset_s` on, or null where the recording cannot be entered.
  /// Offsets must rise. After damage, it may be out of step with this one.
  std::unique_ptr<SerialReader> branch(std::uint64_t offset_s) const;

 private:
  /// The span as it was opened, in frames at the recording's first rate.
  struct Opening {
    Format format;
    std::uint64_t start = 0;
    std::optional<std::uint64_t> end;
    Branches branches;
  };

  SerialReader(const SerialReader& trunk, DecoderPointer decoder, std::uint64_t start);
  void adopt(const Format& format);
  void go_to_start();
  void take(std::span<const float> frames);
  void take_channel(std::span<const float> frames, std::size_t channel);
  void flush();
  void finish();

  Rate rate_;
  SharedBlob blob_;  ///< Null for samples in memory.
  DecoderPointer decoder_;
  Opening opening_;
  Format format_;
  int first_channel_ = 0;
  std::uint64_t position_ = 0;  ///< This and the span are in frames at `format_`'s rate.
  std::uint64_t start_ = 0;
  std::optional<std::uint64_t> end_;
  bool is_branch_ = false;
  bool started_ = false;
  bool finished_ = false;
  std::vector<Resampler> resamplers_;
  std::vector<float> one_channel_;
  Channels channels_;
};

}  // namespace earmark::audio
