#include "nodes/audio/serial_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

namespace earmark::audio {
namespace {

/// Far past any real level, and far below where a sum of squares overflows.
constexpr float max_sample = 1e6F;
constexpr double max_span_s = 1e9;

class MemoryDecoder : public Decoder {
 public:
  explicit MemoryDecoder(std::shared_ptr<const Waveform> sound)
      : sound_(std::move(sound)), rest_(sound_->samples) {
    format_ = checked_format(sound_->rate_hz, 1);
  }

  std::size_t read(std::span<float> out) override {
    std::copy_n(rest_.begin(), std::min(out.size(), rest_.size()), out.begin());
    return seek(out.size());
  }

  std::uint64_t seek(std::uint64_t frame) override {
    frame = std::min(frame, rest_.size());
    rest_ = rest_.subspan(frame);
    return frame;
  }

  std::uint64_t frames_left() const override { return rest_.size(); }

  Branches branches() const override {
    return [sound = sound_](std::uint64_t frame) -> DecoderPointer {
      return frame < sound->samples.size() ? std::make_unique<MemoryDecoder>(sound) : nullptr;
    };
  }

 private:
  std::shared_ptr<const Waveform> sound_;
  std::span<const float> rest_;
};

bool is_usable_sample(float sample) { return std::abs(sample) <= max_sample; }

/// A width that the compiler knows lets it use vectors.
void copy_channel(const float* in, auto width, std::span<float> out) {
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i * width];
}

}  // namespace

bool are_usable(std::span<const float> samples) {
  int unusable = 0;  // Not searched for, so that the loop is vectorised.
  for (const float sample : samples) unusable |= is_usable_sample(sample) ? 0 : 1;
  return unusable == 0;
}

SerialReader::SerialReader(const Source& source, Rate rate) : rate_(rate) {
  const double end_s = source.end_s.value_or(max_span_s);
  if (!(source.start_s >= 0 && source.start_s <= end_s && source.start_s < max_span_s)) {
    throw std::runtime_error(fmt::format("{} s to {} s is not a time span", source.start_s, end_s));
  }
  std::optional<int> side;
  if (source.samples) {
    decoder_ = std::make_unique<MemoryDecoder>(source.samples);
  } else {
    blob_ = bytes_of(source);
    decoder_ = open_source(source, blob_);
    side = source.channel;
  }
  const Format format = decoder_->format();
  first_channel_ = side.value_or(0);
  if (first_channel_ < 0 || first_channel_ >= format.channels) {
    throw std::runtime_error(fmt::format("has no side {}: it has {} channel{}",
                                         side_name(first_channel_), format.channels,
                                         format.channels == 1 ? "" : "s"));
  }
  channels_.resize(side ? 1 : format.channels);
  adopt(format);
  start_ = std::llround(source.start_s * format.rate_hz);
  if (end_s < max_span_s) end_ = std::llround(end_s * format.rate_hz);
  opening_ = {format, start_, end_, decoder_->branches()};
}

SerialReader::SerialReader(const SerialReader& trunk, DecoderPointer decoder, std::uint64_t start)
    : rate_(trunk.rate_),
      blob_(trunk.blob_),
      decoder_(std::move(decoder)),
      first_channel_(trunk.first_channel_),
      start_(start),
      end_(trunk.opening_.end),
      is_branch_(true),
      channels_(trunk.channels_.size()) {
  format_ = opening_.format = trunk.opening_.format;
}

std::unique_ptr<SerialReader> SerialReader::branch(std::uint64_t offset_s) const {
  const std::uint64_t start = opening_.start + offset_s * opening_.format.rate_hz;
  if (!opening_.branches || start >= opening_.end.value_or(UINT64_MAX)) return nullptr;
  DecoderPointer decoder = opening_.branches(start);
  if (!decoder) return nullptr;
  return std::unique_ptr<SerialReader>(new SerialReader(*this, std::move(decoder), start));
}

void SerialReader::go_to_start() {
  constexpr std::uint64_t longest_run_up_s = 30;
  started_ = true;
  if (start_ > 0) position_ = decoder_->seek(start_);
  if (!is_branch_) return;
  if (position_ + longest_run_up_s * format_.rate_hz < start_) {
    throw std::runtime_error("cannot be entered in the middle");
  }
  adopt(std::exchange(format_, {}));
}

std::uint64_t SerialReader::samples_left() const {
  const std::uint64_t in_span = end_ ? *end_ - std::min(*end_, position_) : UINT64_MAX;
  return std::min(decoder_->frames_left(), in_span) * rate_.hz / format_.rate_hz;
}

void SerialReader::adopt(const Format& format) {
  if (format.rate_hz < rate_.lowest_hz) {
    throw std::runtime_error(fmt::format(
        "is {:g} kHz audio, and this system needs {:g} kHz or more; use a system made for {:g} kHz",
        format.rate_hz / 1000.0, rate_.lowest_hz / 1000.0, format.rate_hz / 1000.0));
  }
  if (format_.rate_hz != 0) {
    if (format.channels > opening_.format.channels) {
      decoder_->remark(fmt::format("a later part has {} channels, which were mixed down to {}",
                                   format.channels, opening_.format.channels));
    }
    flush();
    const double ratio = static_cast<double>(format.rate_hz) / format_.rate_hz;
    const auto rescale = [&](std::uint64_t& at) {
      at = std::llround(static_cast<double>(at) * ratio);
    };
    rescale(position_);
    rescale(start_);
    if (end_) rescale(*end_);
  }
  format_ = format;
  resamplers_.clear();
  while (resamplers_.size() < channels_.size()) resamplers_.emplace_back(format.rate_hz, rate_.hz);
}

void SerialReader::fill(std::size_t count) {
  std::array<float, 1 << 14> block;
  if (!started_) go_to_start();
  // Growing by doubling would copy every sample again.
  const std::size_t room =
      is_branch_ ? count : std::min(count, channels_[0].size() + samples_left());
  for (std::vector<float>& channel : channels_) channel.reserve(room + 2 * block.size());
  while (!finished_ && channels_[0].size() <= count) {
    const std::size_t frames = end_ && position_ >= *end_ ? 0 : decoder_->read(block);
    if (frames == 0) return finish();
    if (decoder_->format() != format_) adopt(decoder_->format());
    take(std::span(block).first(frames * format_.channels));
  }
}

void SerialReader::take(std::span<const float> frames) {
  const std::size_t width = format_.channels;
  const std::uint64_t block_start = std::exchange(position_, position_ + frames.size() / width);
  const std::uint64_t first = std::max(block_start, start_);
  const std::uint64_t last = std::min(position_, end_.value_or(position_));
  if (first >= last) return;
  frames = frames.subspan((first - block_start) * width, (last - first) * width);

  for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
    std::span<const float> samples = frames;
    if (width > 1) {
      take_channel(frames, first_channel_ + channel);
      samples = one_channel_;
    }
    if (!are_usable(samples)) {
      const auto found = std::find_if_not(samples.begin(), samples.end(), is_usable_sample);
      throw std::runtime_error(fmt::format(
          "is damaged: its sample at {:.3f} s is {}",
          static_cast<double>(first + (found - samples.begin())) / format_.rate_hz,
          std::isfinite(*found) ? "far past full scale" : "not a finite number (NaN or infinity)"));
    }
    resamplers_[channel].push(samples, channels_[channel]);
  }
}

/// The channels stay those of the first part. A part with fewer repeats its own, and one with more
/// has them shared out in turn, and averaged.
void SerialReader::take_channel(std::span<const float> frames, std::size_t channel) {
  const std::size_t width = format_.channels;
  const std::size_t sides = opening_.format.channels;
  one_channel_.resize(frames.size() / width);
  if (width == 2) {
    copy_channel(&frames[channel % 2], std::integral_constant<std::size_t, 2>(), one_channel_);
  } else {
    copy_channel(&frames[channel % width], width, one_channel_);
  }
  float mixed = 1;
  for (std::size_t more = channel + sides; more < width; more += sides) {
    const float share = 1 / ++mixed;
    for (std::size_t i = 0; i < one_channel_.size(); ++i) {
      one_channel_[i] += share * (frames[i * width + more] - one_channel_[i]);
    }
  }
}

void SerialReader::flush() {
  for (std::size_t i = 0; i < channels_.size(); ++i) resamplers_[i].finish(channels_[i]);
}

void SerialReader::finish() {
  finished_ = true;
  flush();
  check_unchanged();
  const auto seconds = [&](std::uint64_t frames) {
    return static_cast<double>(frames) / format_.rate_hz;
  };
  if (blob_ && position_ == 0 && end_ != 0U) {
    throw std::runtime_error(std::string(no_samples));
  }
  if (start_ > 0 && position_ <= start_ && end_ != start_) {
    throw std::runtime_error(
        fmt::format("ends before the span that starts at {:g} s", seconds(start_)));
  }
  if (end_ && seconds(*end_) > seconds(position_) + 0.5) {
    decoder_->remark(fmt::format("ends at {:.1f} s, before the span's end at {:g} s",
                                 seconds(position_), seconds(*end_)));
  }
}

}  // namespace earmark::audio
