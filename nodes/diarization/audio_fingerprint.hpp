#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "nodes/audio/waveform.hpp"
#include "nodes/features/relative_spectra.hpp"

// Recognises the same recorded sound again after codecs, filters, noise and changes of level or
// rate, wherever it has been cut. It takes about a second of sound, or two after a poor codec.
namespace earmark::diarization {

/// 200 bytes a second. After Haitsma and Kalker (2002), but each bit says whether a cepstral
/// coefficient is rising. Databases store these, so the way that they are made must not change.
struct AudioFingerprint {
  static constexpr std::string_view port_name = "fingerprint";
  static constexpr double shift_s = 0.02;
  /// Where the sound hardly changes, as in silence, steady noise and tones. It matches nothing.
  static constexpr std::uint32_t blank = 0;

  std::vector<std::uint32_t> words;

  double seconds() const { return static_cast<double>(words.size()) * shift_s; }
  bool operator==(const AudioFingerprint&) const = default;
  void fields(auto& visit) { visit(words); }
};

AudioFingerprint audio_fingerprint(const features::RelativeSpectra& spectra);
AudioFingerprint audio_fingerprint(const audio::Waveform& audio);

/// Part of a fingerprint whose sound is also in another. Its ends are good to about 0.2 s.
struct SharedSpan {
  double start_s = 0;
  double end_s = 0;
  double other_start_s = 0;
  std::int64_t other = 0;  ///< The number that the other has in a FingerprintIndex.
};

/// The spans of `fingerprint` that are also in `other`, in order and without overlap.
std::vector<SharedSpan> shared_spans(const AudioFingerprint& fingerprint,
                                     const AudioFingerprint& other);

}  // namespace earmark::diarization
