#pragma once

#include <array>

#include "nodes/features/features.hpp"
#include "nodes/features/framing.hpp"

// Each frame loses its mean, is pre-emphasised and Hamming-windowed, and its power spectrum goes
// through triangular mel filters. The waveform is mirrored at its ends. c0 is relative to the
// waveform's largest sample. Any finite waveform gives finite cepstra; there is no dither.
namespace earmark::features {

struct CepstrumOptions {
  FrameOptions frames;
  std::array<double, 2> band_hz{120, 3700};
  int filters = 24;
  int cepstra = 19;  ///< Columns, with c0 among them if it is kept.
  bool c0 = false;
  double pre_emphasis = 0.97;
};

/// The filters' log outputs.
Features log_mel(const audio::Waveform& audio, std::array<double, 2> band_hz, int filters);

/// The orthonormal DCT of the filters' log outputs (Davis and Mermelstein, 1980).
Features mfcc(const audio::Waveform& audio, const CepstrumOptions& options);

/// Perceptual linear prediction (Hermansky, 1990) on mel filters: equal-loudness weights, cube
/// roots, then the cepstra of an all-pole model whose order is the last cepstrum's index.
Features plp(const audio::Waveform& audio, const CepstrumOptions& options);

struct FilterbankOptions {
  FrameOptions frames;
  int filters = 80;
  double scale = 1;             ///< Multiplies the samples.
  bool normalise_peak = false;  ///< Brings the largest sample to 1 first.
};

/// Log mel energies from 20 Hz to half the rate, with Povey's window: those of Kaldi's
/// compute-fbank-feats with --dither=0 --snip-edges=false, less a last frame that is incomplete.
Features filterbank(const audio::Waveform& audio, const FilterbankOptions& options);

/// How many of filterbank()'s filters have their centre under `hz`.
std::size_t filters_under(double hz, int rate_hz, std::size_t filters);

}  // namespace earmark::features
