#pragma once

#include "apps/search/speakers/excerpts.hpp"

namespace earmark::speakers {

/// A match's speech, read again as a scan reads it. Throws unless it is, sample for sample, the
/// audio that was scored: the file may have changed, and so may the way in which it is decoded.
audio::Waveform scored_speech(const graph::System& system, const Origin& origin);

}  // namespace earmark::speakers
