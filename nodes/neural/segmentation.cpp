#include "nodes/neural/segmentation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "graph/error.hpp"
#include "nodes/audio/resampler.hpp"
#include "nodes/neural/folders.hpp"
#include "nodes/sad/durations.hpp"

namespace earmark::neural {
namespace {

constexpr std::int32_t talkers_per_chunk = 3;
/// Who talks in each of the network's classes.
constexpr std::array<Segmentation::Frame, 7> powerset{
    {{-1, -1}, {0, -1}, {1, -1}, {2, -1}, {0, 1}, {0, 2}, {1, 2}}};

std::vector<std::size_t> frames_near(const sad::Speech& speech,
                                     const SegmentationOptions& options) {
  const sad::Speech near = enforce_durations(
      speech, {.bridge_ms = 1000 * options.longest_gap_s, .pad_ms = 1000 * options.reach_s});
  std::vector<std::size_t> positions;
  for (const sad::Run run : runs_of(near)) {
    for (std::size_t t = run.begin; t < run.end; ++t) positions.push_back(t);
  }
  return positions;
}

/// The frame after the last that is followed by other talkers, if that is within `reach` of the
/// end. Otherwise the end.
std::size_t last_change(std::span<const Segmentation::Frame> frames, std::size_t reach) {
  const Segmentation::Frame* later = nullptr;
  for (std::size_t t = frames.size(); t > frames.size() - reach; --t) {
    if (frames[t - 1] == powerset[0]) continue;
    if (later != nullptr && frames[t - 1] != *later) return t;
    later = &frames[t - 1];
  }
  return frames.size();
}

}  // namespace

Segmenter::Segmenter(const std::string& file) {
  OnnxFile onnx(find_network(file));
  const auto number = [&](const char* key) { return std::atoi(onnx.metadata[key].c_str()); };
  rate_hz_ = number("sample_rate");
  field_samples_ = number("receptive_field_size");
  shift_samples_ = number("receptive_field_shift");
  if (number("num_speakers") != talkers_per_chunk || number("powerset_max_classes") != 2 ||
      rate_hz_ < 8000 || rate_hz_ % 100 != 0 || number("window_size") < rate_hz_ ||
      field_samples_ <= 0 || shift_samples_ <= 0) {
    graph::fail(
        "{} is not a segmentation network as sherpa-onnx exports pyannote's: its metadata must "
        "give num_speakers 3, powerset_max_classes 2, a sample_rate, a window_size and the "
        "receptive field's size and shift",
        onnx.path.string());
  }
  network_ = Network(file, {1, 1, number("window_size")});
}

std::size_t Segmenter::frame_samples() const {
  return std::lround(rate_hz_ * Segmentation::shift_s);
}

std::vector<Segmentation::Frame> Segmenter::chunk_of(std::span<const float> samples,
                                                     std::span<const std::size_t> positions,
                                                     Precision precision) const {
  const std::size_t length = frame_samples();
  Tensor input{network_.input_shape(), std::vector<float>(network_.input_shape().back())};
  for (std::size_t t = 0; t < positions.size(); ++t) {
    const auto rest = samples.subspan(std::min(positions[t] * length, samples.size()));
    std::ranges::copy(rest.first(std::min(length, rest.size())), &input.values[t * length]);
  }
  // The network evens out levels itself, but not those of faint audio.
  float peak = 1e-20F;
  for (const float sample : input.values) peak = std::max(peak, std::abs(sample));
  for (float& sample : input.values) sample /= peak;

  const Tensor scores = network_.run(input, precision);
  if (scores.values.empty() || scores.shape.back() != std::ssize(powerset)) {
    graph::fail("the network {} does not give {} scores for each frame", network_.file(),
                powerset.size());
  }
  const auto last_output = static_cast<long>(scores.values.size() / powerset.size()) - 1;
  std::vector<Segmentation::Frame> frames;
  for (std::size_t t = 0; t < positions.size(); ++t) {
    const double centre = (static_cast<double>(t) + 0.5) * static_cast<double>(length);
    const long output =
        std::clamp(std::lround((centre - field_samples_ / 2.0) / shift_samples_), 0L, last_output);
    const auto row = std::span(scores.values).subspan(output * powerset.size(), powerset.size());
    frames.push_back(powerset.at(std::ranges::max_element(row) - row.begin()));
  }
  return frames;
}

Segmentation Segmenter::segment(const audio::Waveform& audio, const sad::Speech& speech,
                                const SegmentationOptions& options) const {
  if (speech.shift_s != Segmentation::shift_s) {
    graph::fail("segmentation needs speech in frames of {} s, not {} s", Segmentation::shift_s,
                speech.shift_s);
  }
  if (audio.rate_hz != rate_hz_) {
    return segment({rate_hz_, audio::resampled(audio.samples, audio.rate_hz, rate_hz_)}, speech,
                   options);
  }
  const std::vector<std::size_t> heard = frames_near(speech, options);
  const std::size_t length =
      std::min<std::size_t>(network_.input_shape().back() / frame_samples(), heard.size());
  const auto most_overlap = std::min<std::size_t>(
      std::lround(options.most_overlap_s / Segmentation::shift_s), length / 2);

  Segmentation found{std::vector(speech.frames.size(), powerset[0])};
  std::int32_t first_talker = 0;
  for (std::size_t done = 0; done < heard.size(); first_talker += talkers_per_chunk) {
    // The last chunk starts early enough to be full.
    const std::size_t first = std::min(done, heard.size() - length);
    const std::vector<Segmentation::Frame> chunk =
        chunk_of(audio.samples, std::span(heard).subspan(first, length), options.precision);
    const std::size_t end =
        first + last_change(chunk, first + length < heard.size() ? most_overlap : 0);
    for (; done < end; ++done) {
      for (std::int32_t& talker : found.frames[heard[done]] = chunk[done - first]) {
        if (talker != Segmentation::nobody) talker += first_talker;
      }
    }
  }
  return found;
}

}  // namespace earmark::neural
