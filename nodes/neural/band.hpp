#pragma once

#include "nodes/numeric/matrix.hpp"

// Telephone audio at a higher rate has an upper band that holds only what resamplers, dither and
// codecs left there. A network sees every filter at full strength once its mean is gone, so those
// traces would make one recording look like another person.
namespace earmark::neural {

/// Whether log filterbank `frames` of speech, made at `rate_hz`, hold speech above 4 kHz: sound
/// that comes and goes, and is not far weaker than the rest.
bool is_wide_band(const numeric::Matrix& frames, int rate_hz);

/// Makes the filters above 4 kHz constant, as they are for cleanly resampled telephone audio.
void empty_upper_band(numeric::Matrix& frames, int rate_hz);

}  // namespace earmark::neural
