#include "nodes/export/formats.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "nodes/audio/blob.hpp"
#include "nodes/sad/durations.hpp"

namespace earmark::exports {
namespace {

std::string seconds_text(long ms) { return fmt::format("{}.{:03}", ms / 1000, ms % 1000); }

void append_floats(std::string& bytes, std::span<const float> values) {
  static_assert(std::endian::native == std::endian::little);
  if (values.empty()) return;
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

void append_big_endian(std::string& bytes, std::uint32_t value, int width) {
  while (width-- > 0) bytes += static_cast<char>(value >> (8 * width));
}

std::string npy_of_shape(std::string_view shape, std::span<const float> values) {
  constexpr std::size_t data_offset = 128;  // A multiple of 64, with room for any shape.
  std::string bytes("\x93NUMPY\1\0", 8);
  audio::append_little_endian(bytes, data_offset - 10, 2);
  bytes += fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", shape);
  bytes.resize(data_offset - 1, ' ');
  bytes += '\n';
  append_floats(bytes, values);
  return bytes;
}

}  // namespace

void append_spans(std::vector<SpeechSpan>& spans, const sad::Speech& speech, double start_s) {
  const auto ms_at = [&](std::size_t frame) {
    return std::lround(1000 * (start_s + static_cast<double>(frame) * speech.shift_s));
  };
  for (const sad::Run& run : sad::runs_of(speech)) {
    if (spans.empty() || spans.back().end_ms < ms_at(run.begin))
      spans.push_back({ms_at(run.begin)});
    spans.back().end_ms = ms_at(run.end);
  }
}

std::string rttm_lines(std::string_view key, int channel, std::span<const SpeechSpan> spans) {
  std::string text;
  for (const SpeechSpan& span : spans) {
    text += fmt::format("SPEAKER {} {} {} {} <NA> <NA> speech <NA> <NA>\n", key, channel + 1,
                        seconds_text(span.start_ms), seconds_text(span.end_ms - span.start_ms));
  }
  return text;
}

std::string kaldi_segment_lines(std::string_view key, std::span<const SpeechSpan> spans) {
  std::string text;
  for (const SpeechSpan& span : spans) {
    text += fmt::format("{0}-{1:08}-{2:08} {0} {3} {4}\n", key, span.start_ms, span.end_ms,
                        seconds_text(span.start_ms), seconds_text(span.end_ms));
  }
  return text;
}

std::string audacity_labels(std::span<const SpeechSpan> spans) {
  std::string text;
  for (const SpeechSpan& span : spans) {
    text += fmt::format("{}\t{}\tspeech\n", seconds_text(span.start_ms), seconds_text(span.end_ms));
  }
  return text;
}

std::string kaldi_matrix(const numeric::Matrix& matrix) {
  std::string bytes("\0BFM ", 5);
  // A Kaldi matrix without rows has no columns either.
  for (const std::size_t size : {matrix.rows(), matrix.rows() == 0 ? 0 : matrix.columns()}) {
    bytes += '\4';
    audio::append_little_endian(bytes, size, 4);
  }
  append_floats(bytes, matrix.values());
  return bytes;
}

std::string kaldi_vector(std::span<const float> values) {
  std::string bytes("\0BFV \4", 6);
  audio::append_little_endian(bytes, values.size(), 4);
  append_floats(bytes, values);
  return bytes;
}

std::string npy_array(const numeric::Matrix& matrix) {
  return npy_of_shape(fmt::format("{}, {}", matrix.rows(), matrix.columns()), matrix.values());
}

std::string npy_array(std::span<const float> values) {
  return npy_of_shape(fmt::format("{},", values.size()), values);
}

std::string htk_parameters(const features::Features& features) {
  constexpr std::size_t most_columns = INT16_MAX / sizeof(float);
  constexpr std::uint32_t user_kind = 9;
  const numeric::Matrix& matrix = features.frames;
  if (matrix.columns() > most_columns) {
    throw std::runtime_error(fmt::format("HTK files hold up to {} columns, not {}; use npy or ark",
                                         most_columns, matrix.columns()));
  }
  std::string bytes;
  bytes.reserve(12 + matrix.values().size_bytes());
  append_big_endian(bytes, matrix.rows(), 4);
  append_big_endian(bytes, std::lround(features.shift_s * 1e7), 4);
  append_big_endian(bytes, matrix.columns() * sizeof(float), 2);
  append_big_endian(bytes, user_kind, 2);
  for (const float value : matrix.values()) {
    append_big_endian(bytes, std::bit_cast<std::uint32_t>(value), 4);
  }
  return bytes;
}

}  // namespace earmark::exports
