#include "nodes/diarization/audio_fingerprint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "nodes/diarization/fingerprint_index.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/tdnn.hpp"

namespace earmark::diarization {
namespace {

using features::RelativeSpectra;

constexpr std::size_t bits_per_word = 32;
constexpr std::size_t frames_per_word = 2;
/// A slope is taken over this many words on each side.
constexpr std::size_t slope_reach_words = 5;
/// Weaker bands are raised to this, as codecs and noise fill them differently.
constexpr float weakest_band_nats = -7;
/// The slopes of steady noise are about 1 long, and those of speech 2 to 10.
constexpr float least_change_nats = 1.5F;

/// words x bands: the mean of each word's frames, no longer relative.
numeric::Matrix floored_spectra(const RelativeSpectra& spectra) {
  numeric::Matrix floored(spectra.size() / frames_per_word, RelativeSpectra::bands);
  for (std::size_t t = 0; t < floored.rows() * frames_per_word; ++t) {
    const float* from = spectra.frames.row(t).data();
    float* to = &floored(t / frames_per_word, 0);
    const float peak = spectra.peaks[t];
    for (std::size_t band = 0; band < RelativeSpectra::bands; ++band) {
      to[band] += (std::max(from[band], weakest_band_nats) + peak) / frames_per_word;
    }
  }
  return floored;
}

numeric::Tdnn cosine_transform() {
  constexpr double bands = RelativeSpectra::bands;
  numeric::Tdnn::Layer layer{.weights = numeric::Matrix(RelativeSpectra::bands, bits_per_word),
                             .bias = std::vector<float>(bits_per_word)};
  for (std::size_t band = 0; band < RelativeSpectra::bands; ++band) {
    for (std::size_t c = 0; c < bits_per_word; ++c) {
      layer.weights(band, c) =
          std::sqrt(2 / bands) * std::cos(std::numbers::pi * c * (band + 0.5) / bands);
    }
  }
  return {{layer}};
}

}  // namespace

AudioFingerprint audio_fingerprint(const RelativeSpectra& spectra) {
  static const numeric::Tdnn to_cepstra = cosine_transform();
  const numeric::Matrix cepstra = to_cepstra(floored_spectra(spectra));
  AudioFingerprint fingerprint{std::vector<std::uint32_t>(cepstra.rows())};
  for (std::size_t t = 0; t < cepstra.rows(); ++t) {
    std::array<float, bits_per_word> slopes{};
    for (std::size_t away = 1; away <= slope_reach_words; ++away) {
      const float* before = cepstra.row(t - std::min(t, away)).data();
      const float* after = cepstra.row(std::min(t + away, cepstra.rows() - 1)).data();
      for (std::size_t c = 0; c < bits_per_word; ++c) slopes[c] += after[c] - before[c];
    }
    if (std::sqrt(numeric::dot(slopes, slopes)) < 2 * slope_reach_words * least_change_nats)
      continue;
    std::uint32_t word = 0;
    for (std::size_t c = 0; c < bits_per_word; ++c) word |= (slopes[c] > 0 ? 1U : 0U) << c;
    fingerprint.words[t] = word;
  }
  return fingerprint;
}

AudioFingerprint audio_fingerprint(const audio::Waveform& audio) {
  return audio_fingerprint(features::relative_spectra(audio));
}

std::vector<SharedSpan> shared_spans(const AudioFingerprint& fingerprint,
                                     const AudioFingerprint& other) {
  FingerprintIndex index(other.words.size());
  index.add(other, 0);
  return index.find(fingerprint);
}

}  // namespace earmark::diarization
