#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "nodes/features/framing.hpp"
#include "nodes/numeric/matrix.hpp"

// The vectorised loops behind cepstra.hpp and transforms.hpp.
namespace earmark::features {

/// Added to each filter's output, about 110 dB under the waveform's peak.
inline constexpr float filter_floor = 1e-9F;
/// The least output of a filterbank's filter, as in Kaldi.
inline constexpr float filterbank_floor = std::numeric_limits<float>::epsilon();

struct MelFilter {
  std::size_t first_bin = 0;
  std::vector<float> weights;
};

/// The tables for one kind of cepstrum at one sample rate. The FFT has 2 * `points` real inputs.
struct CepstrumPlan {
  std::size_t points = 0;
  float pre_emphasis = 0;
  std::vector<float> taper;
  std::vector<std::uint32_t> bit_reversed;  ///< `points` of them
  std::vector<float> cosines, sines;        ///< of -pi k / points, for k < points
  std::vector<MelFilter> filters;
  /// x filters. Takes log outputs to cepstra or, if `all_pole`, cube roots to autocorrelations.
  /// Without rows, the log outputs are the result.
  numeric::Matrix transform;
  bool all_pole = false;
  bool has_filterbank_floor = false;  ///< In place of `filter_floor`.
  std::size_t first_cepstrum = 0;
};

/// Fills rows [begin, end) of `cepstra`.
void cepstra_of_frames(std::span<const float> samples, const Framing& framing,
                       const CepstrumPlan& plan, std::size_t begin, std::size_t end,
                       numeric::Matrix& cepstra);

/// Fills rows [begin, end) of `warped` with quantiles[window - 1 + below - above], counting the
/// values below and above each in the `window` rows round it. There are 2 * window - 1 quantiles.
void warp_frames(const numeric::Matrix& frames, std::span<const float> quantiles, std::size_t begin,
                 std::size_t end, numeric::Matrix& warped);

/// Not finite if any value is not.
float largest_magnitude(std::span<const float> values);

}  // namespace earmark::features
