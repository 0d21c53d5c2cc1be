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
  ChainDecoder(DecoderPointer first, std::function<DecoderPointer()> next)
      : part_(std::move(first)), next_(std::move(next)) {
    format_ = part_->format();
  }

  std::size_t read(std::span<float> out) override {
    for (; part_; part_ = next_()) {
      const std::size_t frames = part_->read(out);
      for (const std::string& text : part_->remarks()) remark(text);
      if (frames == 0) continue;
      format_ = part_->format();
      return frames;
    }
    return 0;
  }

  std::uint64_t seek(std::uint64_t frame) override { return part_->seek(frame); }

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
  std::function<DecoderPointer()> next_;
};

}  // namespace

void add_once(std::vector<std::string>& remarks, std::string_view text) {
  if (std::find(remarks.begin(), remarks.end(), text) == remarks.end()) remarks.emplace_back(text);
}

DecoderPointer chain(DecoderPointer first, std::function<DecoderPointer()> next) {
  return std::make_unique<ChainDecoder>(std::move(first), std::move(next));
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
