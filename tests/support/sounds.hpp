#pragma once

#include <initializer_list>
#include <string_view>

#include "nodes/audio/waveform.hpp"

// Sounds at 8 kHz to test with.
namespace earmark::testing {

audio::Waveform silence(double seconds);
/// The sum of sines, each of that amplitude.
audio::Waveform tones(double seconds, std::initializer_list<double> hz, double amplitude = 0.1);
/// White noise through a one-pole filter: a `pole` near 1 makes it a rumble.
audio::Waveform hiss(double seconds, double amplitude = 0.1, double pole = 0);
/// Part of one of Debian's voices, such as "it_IT_m_Carlo", reading its voicemail prompts.
audio::Waveform spoken(std::string_view voice, double seconds, double start_s = 0);

/// Part of one of Debian's tunes, about as loud as the voices.
audio::Waveform hold_music(double seconds, double start_s = 0);

audio::Waveform one_after_another(std::initializer_list<audio::Waveform> parts);
audio::Waveform scaled(audio::Waveform sound, float gain);
/// Both at once, for the length of the first.
audio::Waveform together(audio::Waveform sound, const audio::Waveform& other);

}  // namespace earmark::testing
