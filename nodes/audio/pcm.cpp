#include "nodes/audio/pcm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace earmark::audio {
namespace {

static_assert(std::endian::native == std::endian::little);

template <auto expand>
constexpr std::array<float, 256> byte_values = [] {
  std::array<float, 256> values{};
  for (int code = 0; code < 256; ++code) values[code] = static_cast<float>(expand(code)) / 32768;
  return values;
}();

constexpr int expand_unsigned(std::uint8_t code) { return (code - 128) * 256; }

void look_up(const std::array<float, 256>& values, const char* in, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = values[static_cast<std::uint8_t>(in[i])];
}

/// A sample narrower than `Stored` fills its high bytes.
template <class Stored, std::size_t width = sizeof(Stored)>
void scale_samples(const char* in, float gain, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    Stored value{};
    std::memcpy(reinterpret_cast<char*>(&value) + sizeof(Stored) - width, in + i * width, width);
    out[i] = static_cast<float>(value) * gain;
  }
}

class PcmDecoder : public Decoder {
 public:
  PcmDecoder(Slice data, Format format, Encoding encoding)
      : data_(std::move(data)),
        encoding_(encoding),
        frame_bytes_(static_cast<std::size_t>(encoding.bytes) * format.channels),
        frames_(data_.size / frame_bytes_) {
    format_ = format;
    if (encoding.kind == Encoding::Kind::floating) float_gain_ = find_float_gain();
  }

  std::size_t read(std::span<float> out) override {
    const std::size_t count = read_at(position_, out);
    position_ += count;
    return count;
  }

  std::uint64_t seek(std::uint64_t frame) override { return position_ = std::min(frame, frames_); }
  std::uint64_t frames_left() const override { return frames_ - position_; }

  Branches branches() const override {
    return [fresh = *this](std::uint64_t frame) -> DecoderPointer {
      return frame < fresh.frames_ ? std::make_unique<PcmDecoder>(fresh) : nullptr;
    };
  }

 private:
  std::size_t read_at(std::uint64_t frame, std::span<float> out) const {
    std::array<char, 1 << 15> bytes;
    const std::size_t count =
        std::min({out.size() / format_.channels, bytes.size() / frame_bytes_, frames_ - frame});
    const std::span<char> in(bytes.data(), count * frame_bytes_);
    data_.read(frame * frame_bytes_, in);
    if (encoding_.is_big_endian) {
      for (auto at = in.begin(); at != in.end(); at += encoding_.bytes) {
        std::reverse(at, at + encoding_.bytes);
      }
    }
    convert(in.data(), out.first(count * format_.channels));
    return count;
  }

  void convert(const char* in, std::span<float> out) const {
    using Kind = Encoding::Kind;
    switch (encoding_.kind) {
      case Kind::mu_law:
        return look_up(byte_values<expand_mu_law>, in, out);
      case Kind::a_law:
        return look_up(byte_values<expand_a_law>, in, out);
      case Kind::unsigned_byte:
        return look_up(byte_values<expand_unsigned>, in, out);
      case Kind::floating:
        if (encoding_.bytes == 4) return scale_samples<float>(in, float_gain_, out);
        return scale_samples<double>(in, float_gain_, out);
      case Kind::integer:
        if (encoding_.bytes == 1) return scale_samples<std::int8_t>(in, 0x1p-7F, out);
        if (encoding_.bytes == 2) return scale_samples<std::int16_t>(in, 0x1p-15F, out);
        if (encoding_.bytes == 3) return scale_samples<std::int32_t, 3>(in, 0x1p-31F, out);
        return scale_samples<std::int32_t>(in, 0x1p-31F, out);
    }
  }

  /// From samples across the file. A high percentile, so that one click does not decide.
  float find_float_gain() const {
    constexpr std::uint64_t probes = 64;
    std::array<float, 256> probe{};
    std::vector<float> sizes;
    const std::uint64_t step = std::max(frames_ / probes, probe.size() / format_.channels);
    for (std::uint64_t frame = 0; frame < frames_; frame += step) {
      for (const float sample : std::span(probe).first(read_at(frame, probe) * format_.channels)) {
        if (std::isnormal(sample)) sizes.push_back(std::abs(sample));
      }
    }
    if (sizes.empty()) return 1;
    const auto high = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() * 98 / 100);
    std::nth_element(sizes.begin(), high, sizes.end());
    return *high > 0x1p23F ? 0x1p-31F : *high > 0x1p16F ? 0x1p-23F : *high > 8 ? 0x1p-15F : 1;
  }

  Slice data_;
  Encoding encoding_;
  std::size_t frame_bytes_;
  std::uint64_t frames_;
  std::uint64_t position_ = 0;
  float float_gain_ = 1;
};

}  // namespace

DecoderPointer open_pcm(Slice data, Format format, Encoding encoding) {
  return std::make_unique<PcmDecoder>(std::move(data), format, encoding);
}

}  // namespace earmark::audio
