#include "nodes/audio/windows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace earmark::audio {
namespace {

constexpr std::size_t opening_s = 120;

}  // namespace

WindowReader::WindowReader(Source source, Rate rate, double window_s)
    : source_(std::move(source)),
      rate_hz_(rate.hz),
      window_samples_(std::max(std::llround(window_s * rate.hz), 1LL)),
      reader_(naming_errors(source_.path, [&] { return ChannelReader(source_, rate); })) {
  if (reader_.channels().size() == 1) {
    fill(0);
    return;
  }
  fill(opening_s * rate.hz);
  mix_ = find_mix(reader_.channels(), rate.hz);
  if (mix_ && mix_->has_silent_channel()) mix_.reset();
}

void WindowReader::fill(std::size_t count) {
  naming_errors(source_.path, [&] { reader_.fill(count); });
}

std::vector<Window> WindowReader::next() {
  fill(window_samples_);
  if (finished()) return {};
  const std::size_t count = std::min(window_samples_, reader_.channels()[0].size());
  Channels taken;
  for (std::vector<float>& channel : reader_.channels()) {
    std::vector<float> rest(channel.begin() + static_cast<std::ptrdiff_t>(count), channel.end());
    taken.push_back(std::exchange(channel, std::move(rest)));
    taken.back().resize(count);
  }
  const double start_s = source_.start_s + static_cast<double>(position_) / rate_hz_;
  position_ += count;

  if (mix_ && position_ > opening_s * rate_hz_ && !mix_->holds_for(taken, rate_hz_)) mix_.reset();
  if (mix_) {
    std::vector<float> mixed = mix_->apply(std::exchange(taken, {}));
    taken.push_back(std::move(mixed));
  }
  std::vector<Window> windows;
  for (std::size_t i = 0; i < taken.size(); ++i) {
    const auto side = taken.size() == 1 ? source_.channel : static_cast<int>(i);
    windows.push_back({side, start_s, {rate_hz_, std::move(taken[i])}});
  }
  return windows;
}

}  // namespace earmark::audio
