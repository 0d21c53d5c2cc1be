#include "nodes/audio/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "nodes/audio/limits.hpp"
#include "nodes/audio/sides.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::audio {
namespace {

bool is_as_wanted(const Source& source, int rate_hz) {
  if (!source.samples || source.samples->rate_hz != rate_hz) return false;
  const std::span<const float> samples = source.samples->samples;
  if (source.start_s != 0 || source.end_s || samples.size() > max_loaded_samples) return false;
  std::atomic<bool> is_usable = true;
  graph::for_each_block(samples.size(), numeric::floats_per_block, [&](auto begin, auto end) {
    if (!are_usable(samples.subspan(begin, end - begin))) is_usable = false;
  });
  return is_usable;
}

std::string which_side(const Source& source, ChannelReader& reader) {
  // What can be given a side: the file itself, or the archive or pipe that holds it.
  const bool is_held = source.bytes && !source.is_command && !source.track;
  const std::string name = is_held ? outermost_file(source.path) : source.path;
  const int count = reader.format().channels;
  std::string question = fmt::format(
      "its {0} channels hold different talkers; say which side, as in {1}:A {2} {1}:{3}", count,
      name, count == 2 ? "or" : "to", side_name(count - 1));
  const int centre = reader.format().centre;
  // Four channels are the corners of a room.
  if (count > 2 && count != 4 && count <= 8) {
    question += fmt::format(". Surround sound has its speech in the centre, which is {}:{}", name,
                            side_name(centre));
  }
  return question;
}

}  // namespace

Waveform load(const Source& source, Rate rate, std::vector<std::string>* remarks, int* side) {
  if (side != nullptr) *side = source.channel.value_or(0);
  return naming_errors(source.path, [&]() -> Waveform {
    ChannelReader reader(source, rate);
    Channels& channels = reader.channels();
    const std::size_t limit = max_loaded_samples / channels.size();
    reader.fill(limit);
    if (channels[0].size() > limit) {
      throw std::runtime_error(fmt::format(
          "is longer than the limit of {} minutes for one segment; give a time span, or use scan",
          limit / rate.hz / 60));
    }
    if (remarks != nullptr) {
      remarks->insert(remarks->end(), reader.remarks().begin(), reader.remarks().end());
    }
    if (channels.size() == 1) return {rate.hz, std::move(channels[0])};
    if (const auto mix = find_mix(channels, rate.hz)) {
      if (side != nullptr && mix->has_silent_channel()) {
        *side = static_cast<int>(std::ranges::max_element(mix->powers) - mix->powers.begin());
      }
      return {rate.hz, mix->apply(std::move(channels))};
    }
    throw std::runtime_error(which_side(source, reader));
  });
}

std::shared_ptr<const Waveform> load_shared(const Source& source, Rate rate,
                                            std::vector<std::string>* remarks) {
  if (is_as_wanted(source, rate.hz)) return source.samples;
  return std::make_shared<Waveform>(load(source, rate, remarks));
}

}  // namespace earmark::audio
