#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/features/features.hpp"
#include "nodes/sad/speech.hpp"

// Other tools' file formats. A key is one word; see keys.hpp.
namespace earmark::exports {

struct SpeechSpan {
  long start_ms = 0;
  long end_ms = 0;
};

/// Appends the speech of a part that starts at `start_s`, joining spans that touch.
void append_spans(std::vector<SpeechSpan>& spans, const sad::Speech& speech, double start_s);

/// `channel` counts from 0 here, and from 1 in the file.
std::string rttm_lines(std::string_view key, int channel, std::span<const SpeechSpan> spans);
std::string kaldi_segment_lines(std::string_view key, std::span<const SpeechSpan> spans);
std::string audacity_labels(std::span<const SpeechSpan> spans);

/// What follows "key " in a binary archive.
std::string kaldi_matrix(const numeric::Matrix& matrix);
std::string kaldi_vector(std::span<const float> values);
/// Format 1.0, float32, row-major.
std::string npy_array(const numeric::Matrix& matrix);
std::string npy_array(std::span<const float> values);
/// Big-endian, of the kind USER.
std::string htk_parameters(const features::Features& features);

}  // namespace earmark::exports
