#include "nodes/audio/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "nodes/audio/limits.hpp"

namespace earmark::audio {
namespace {

class ChainDecoder : public Decoder {
 public:
  ChainDecoder(DecoderPointer first, NextPart next)
      : part_(std::move(first)), next_(std::move(next)) {
    format_ = part_->format();
  }

  std::size_t read(std::span<float> out) override {
    for (; part_; part_ = next_(played_s_)) {
      const std::size_t frames = part_->read(out);
      for (const std::string& text : part_->remarks()) remark(text);
      if (frames == 0) continue;
      format_ = part_->format();
      played_s_ += static_cast<double>(frames) / format_.rate_hz;
      return frames;
    }
    return 0;
  }

  std::uint64_t seek(std::uint64_t frame) override {
    const std::uint64_t reached = part_->seek(frame);
    played_s_ = static_cast<double>(reached) / format_.rate_hz;
    return reached;
  }

  /// Only within the first part.
  Branches branches() const override {
    Branches of_part = part_->branches();
    if (!of_part) return {};
    return [of_part, next = next_](std::uint64_t frame) {
      DecoderPointer branch = of_part(frame);
      return branch ? chain(std::move(branch), next) : nullptr;
    };
  }

 private:
  DecoderPointer part_;
  NextPart next_;
  double played_s_ = 0;
};

class MutedDecoder : public Decoder {
 public:
  explicit MutedDecoder(DecoderPointer sound) : sound_(std::move(sound)) {
    format_ = sound_->format();
  }

  std::size_t read(std::span<float> out) override {
    const std::size_t frames = sound_->read(out);
    format_ = sound_->format();
    std::fill_n(out.begin(), frames * format_.channels, 0.0F);
    return frames;
  }

 private:
  DecoderPointer sound_;
};

}  // namespace

void add_once(std::vector<std::string>& remarks, std::string_view text) {
  if (std::find(remarks.begin(), remarks.end(), text) == remarks.end()) remarks.emplace_back(text);
}

DecoderPointer chain(DecoderPointer first, NextPart next) {
  return std::make_unique<ChainDecoder>(std::move(first), std::move(next));
}

DecoderPointer open_track(int track, int tracks, const std::function<DecoderPointer(int)>& open) {
  if (track == 0 || track < tracks) return open(track);
  return std::make_unique<MutedDecoder>(open(0));
}

Format checked_format(double rate_hz, std::int64_t channels) {
  if (!(rate_hz >= 1 && rate_hz <= max_rate_hz)) {
    throw std::runtime_error(
        fmt::format("its sample rate is {} Hz; the limit is 1 to {} Hz", rate_hz, max_rate_hz));
  }
  if (channels < 1 || channels > max_channels) {
    throw std::runtime_error(
        fmt::format("it has {} channels; the limit is 1 to {}", channels, max_channels));
  }
  return {static_cast<int>(std::lround(rate_hz)), static_cast<int>(channels)};
}

}  // namespace earmark::audio
