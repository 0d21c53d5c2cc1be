#pragma once

#include <cstdint>

#include "nodes/audio/waveform.hpp"

namespace earmark::bench {

constexpr bool has_high_voice(std::uint64_t speaker) { return speaker % 2 == 0; }

/// Syllables and pauses from a formant synthesiser, over faint noise. It costs a pipeline what
/// speech does, and says nothing about accuracy. The samples depend on the arguments alone.
audio::Waveform babble(std::uint64_t speaker, std::uint64_t call, double seconds, int rate_hz);

}  // namespace earmark::bench
