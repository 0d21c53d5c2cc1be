// Shorten, Tony Robinson's lossless coder, in its versions 1 and 2. Channels take turns to give a
// block: a choice of predictor, then Rice-coded prediction errors.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/pcm.hpp"
#include "nodes/audio/rice_reader.hpp"

namespace earmark::audio {
namespace {

enum class ShortenCommand {
  diff0,
  diff1,
  diff2,
  diff3,
  quit,
  block_size,
  shift,
  lpc,
  zero,
  verbatim
};
enum class ShortenType { mu_law_one_zero = 0, big_16 = 3, little_16 = 5, mu_law_two_zeros = 8 };

constexpr std::uint32_t max_shorten_block = 65535;
constexpr std::uint32_t max_shorten_order = 1024;
constexpr std::uint32_t max_shorten_means = 1024;
constexpr int lpc_fraction_bits = 5;

[[noreturn]] void throw_bad_shorten(std::string_view what) {
  throw std::runtime_error(fmt::format("its shorten data is damaged ({} is out of range)", what));
}

std::uint32_t within(std::uint32_t value, std::uint32_t low, std::uint32_t high, const char* what) {
  if (value < low || value > high) throw_bad_shorten(what);
  return value;
}

/// Mu-law samples are coded by their rank among the levels that 13-bit audio reaches when its
/// lowest `shift` bits are zero. These are those levels, from silence up.
std::vector<int> mu_law_levels(int shift) {
  std::vector<int> levels;
  for (unsigned linear = 0; linear <= 32768; linear += 8U << shift) {
    const unsigned biased = std::min(linear + 132, 32767U);
    const int segment = static_cast<int>(std::bit_width(biased)) - 8;
    const int level = expand_mu_law(0xFF ^ (segment << 4 | (biased >> (segment + 3) & 15)));
    if (levels.empty() || level != levels.back()) levels.push_back(level);
  }
  return levels;
}

class ShortenDecoder : public Decoder {
 public:
  ShortenDecoder(Slice bits, int version, Format format, std::optional<std::uint64_t> frames)
      : bits_(std::move(bits)), rounds_(version >= 2), frames_left_(frames) {
    format_ = format;
    type_ = static_cast<ShortenType>(within(header_number(), 0, 255, "the sample type"));
    if (!is_mu_law() && type_ != ShortenType::big_16 && type_ != ShortenType::little_16) {
      throw std::runtime_error(
          fmt::format("its shorten sample type {} is neither 16-bit nor lossless mu-law",
                      static_cast<int>(type_)));
    }
    // A single coded channel holds the interleaved samples of all.
    const std::uint32_t channels = header_number();
    if (channels != 1) within(channels, format.channels, format.channels, "the channel count");
    block_size_ = within(header_number(), 1, max_shorten_block, "the block size");
    history_ = std::max(3U, within(header_number(), 0, max_shorten_order, "the predictor order"));
    const std::uint32_t means = within(header_number(), 0, max_shorten_means, "the mean count");
    for (std::uint32_t skipped = header_number(); skipped > 0; --skipped) bits_.natural(7);
    channels_.assign(channels, {std::vector<int>(history_), std::vector<std::int64_t>(means)});
    set_shift(0);
  }

  std::size_t read(std::span<float> out) override {
    const std::size_t width = format_.channels;
    if (frames_left_ == 0U) look_past_count();
    while (!ended_ && frames_left_ != 0U && ready_.size() - taken_ < width) decode_round();
    const std::size_t frames = std::min(
        {(ready_.size() - taken_) / width, out.size() / width, frames_left_.value_or(UINT64_MAX)});
    std::copy_n(ready_.data() + taken_, frames * width, out.data());
    taken_ += frames * width;
    if (frames_left_) *frames_left_ -= frames;
    given_ += frames;
    // Some corpora count the samples of all channels together.
    const std::uint64_t missing = frames_left_.value_or(0);
    if (frames == 0 && missing > 0 && missing != given_ * (width - 1)) remark(cut_short);
    return frames;
  }

 private:
  struct Channel {
    std::vector<int> samples;  ///< `history_` earlier samples, then the block.
    std::vector<std::int64_t> means;
  };

  /// More than padding after the stated count shows that the count is stale.
  void look_past_count() {
    const auto has_more = [&] { return 2 * (ready_.size() - taken_) > max_sphere_padding_bytes; };
    while (!ended_ && !has_more()) decode_round();
    if (!has_more()) return;
    frames_left_.reset();
    remark(stale_size);
  }

  bool is_mu_law() const {
    return type_ == ShortenType::mu_law_one_zero || type_ == ShortenType::mu_law_two_zeros;
  }

  std::uint32_t header_number() {
    return bits_.natural(static_cast<int>(within(bits_.natural(2), 0, 32, "a field's width")));
  }

  void set_shift(std::uint32_t shift) {
    shift_ = static_cast<int>(within(shift, 0, is_mu_law() ? 12 : 32, "the bit shift"));
    if (is_mu_law() && levels_.at(shift_).empty()) levels_.at(shift_) = mu_law_levels(shift_);
  }

  /// One block of every channel.
  void decode_round() {
    ready_.erase(ready_.begin(), ready_.begin() + std::exchange(taken_, 0));
    const std::size_t before = ready_.size();
    std::size_t done = 0;
    try {
      while (done < channels_.size() && !ended_) {
        const auto command =
            static_cast<ShortenCommand>(within(bits_.natural(2), 0, 9, "a command"));
        if (obey(command, done)) continue;
        decode_block(command, channels_[done]);
        ready_.resize(before + block_size_ * channels_.size());
        emit(channels_[done], &ready_[before + done]);
        ++done;
      }
    } catch (const OutOfBits&) {
      ended_ = true;
      remark(cut_short);
    }
    if (done < channels_.size()) ready_.resize(before);
  }

  /// False for a command that starts a block.
  bool obey(ShortenCommand command, std::size_t channel) {
    if (command == ShortenCommand::quit) {
      ended_ = true;
    } else if (command == ShortenCommand::block_size) {
      block_size_ =
          within(header_number(), 1, channel == 0 ? max_shorten_block : 0, "the block size");
    } else if (command == ShortenCommand::shift) {
      set_shift(bits_.natural(2));
    } else if (command == ShortenCommand::verbatim) {
      for (std::uint32_t bytes = bits_.natural(5); bytes > 0; --bytes) bits_.natural(8);
    } else {
      return false;
    }
    return true;
  }

  std::int64_t mean_of(const auto& values) const {
    const auto count = static_cast<std::int64_t>(values.size());
    return std::accumulate(values.begin(), values.end(), rounds_ ? count / 2 : 0) / count;
  }

  void decode_block(ShortenCommand command, Channel& channel) {
    channel.samples.erase(channel.samples.begin(), channel.samples.end() - history_);
    channel.samples.resize(history_ + block_size_);
    const std::span<int> block = std::span(channel.samples).subspan(history_);
    const int mean_shift = rounds_ ? shift_ : 0;
    const std::int64_t mean = channel.means.empty() ? 0 : mean_of(channel.means) >> mean_shift;

    if (command != ShortenCommand::zero) {
      const int width = static_cast<int>(within(bits_.natural(3), 0, 30, "the error width"));
      const auto decode = [&](auto predict) {
        for (int& sample : block) {
          const std::int64_t value = predict(&sample) + std::int64_t{bits_.integer(width)};
          if (value < -32768 || value > 32767) throw_bad_shorten("a sample");
          sample = static_cast<int>(value);
        }
      };
      if (command == ShortenCommand::diff0) decode([&](const int*) { return mean; });
      if (command == ShortenCommand::diff1) decode([](const int* x) { return x[-1]; });
      if (command == ShortenCommand::diff2) decode([](const int* x) { return 2 * x[-1] - x[-2]; });
      if (command == ShortenCommand::diff3) {
        decode([](const int* x) { return 3 * (x[-1] - x[-2]) + x[-3]; });
      }
      if (command == ShortenCommand::lpc) {
        std::vector<int> weights(within(bits_.natural(2), 0, history_, "the predictor order"));
        for (int& weight : weights) weight = bits_.integer(lpc_fraction_bits);
        decode([&](const int* x) {
          std::int64_t sum = rounds_ ? 1 << lpc_fraction_bits : 0;
          for (const int weight : weights) sum += weight * (*--x - mean);
          return mean + (sum >> lpc_fraction_bits);
        });
      }
    }
    if (channel.means.empty()) return;
    channel.means.erase(channel.means.begin());
    channel.means.push_back(
        std::clamp<std::int64_t>(mean_of(block) << mean_shift, -(1 << 20), 1 << 20));
  }

  void emit(const Channel& channel, float* out) const {
    for (std::size_t i = 0; i < block_size_; ++i) {
      out[i * channels_.size()] = static_cast<float>(linear(channel.samples[history_ + i])) / 32768;
    }
  }

  std::int64_t linear(int sample) const {
    if (!is_mu_law()) {
      const std::int64_t value = std::int64_t{sample} << shift_;
      if (value < -32768 || value > 32767) throw_bad_shorten("a sample");
      return value;
    }
    // Negative zero is -1 where there are two zeros, and else lies below the lowest level.
    const std::vector<int>& levels = levels_[shift_];
    const bool two_zeros = type_ == ShortenType::mu_law_two_zeros;
    const std::size_t rank = sample >= 0 ? sample : -sample - (two_zeros ? 1 : 0);
    if (rank == levels.size() && sample < 0 && !two_zeros) return 0;
    if (rank >= levels.size()) throw_bad_shorten("a sample");
    return sample >= 0 ? levels[rank] : -levels[rank];
  }

  RiceReader bits_;
  bool rounds_;  ///< Version 2 rounds its means and predictions, and shifts its means.
  std::optional<std::uint64_t> frames_left_;
  std::uint64_t given_ = 0;
  ShortenType type_{};
  std::uint32_t block_size_ = 0;
  std::uint32_t history_ = 0;
  int shift_ = 0;
  std::array<std::vector<int>, 13> levels_;  ///< For each shift met.
  std::vector<Channel> channels_;
  std::vector<float> ready_;
  std::size_t taken_ = 0;
  bool ended_ = false;
};

}  // namespace

DecoderPointer open_shorten(const Slice& stream, Format format,
                            std::optional<std::uint64_t> frames) {
  const std::string start = stream.read(0, 5);
  if (start.size() < 5) throw OutOfBits();
  if (!start.starts_with("ajkg")) {
    throw std::runtime_error("its sample_coding says shorten, but the samples are not shortened");
  }
  const int version = static_cast<std::uint8_t>(start[4]);
  if (version < 1 || version > 2) {
    throw std::runtime_error(fmt::format("its shorten version is {}, not 1 or 2", version));
  }
  return std::make_unique<ShortenDecoder>(stream.part(5), version, format, frames);
}

}  // namespace earmark::audio
