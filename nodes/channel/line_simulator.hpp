#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "nodes/audio/waveform.hpp"

namespace earmark::channel {

/// Four kinds of telephone line, and a microphone in a room.
enum class LineKind { electret, carbon, digital_cell, analog_cell, room };

inline constexpr std::array<std::string_view, 5> line_kind_names{
    "electret", "carbon", "digital-cell", "analog-cell", "room"};

/// Throws for a name that is not one of `line_kind_names`.
LineKind line_kind_named(std::string_view name);

/// `room` with probability `room_share`, or else any of the telephone kinds.
LineKind draw_line_kind(std::uint64_t seed, double room_share);

/// The audio as heard over one line of that kind, whose response, distortion, noise and level are
/// drawn from the seed. The rate and length stay, and digital silence throughout stays silent.
audio::Waveform simulate_line(const audio::Waveform& audio, LineKind kind, std::uint64_t seed);

/// A seed from the samples themselves, so that moving or renaming a file changes nothing.
std::uint64_t line_seed(const audio::Waveform& audio, std::uint64_t copy);

/// Plays the audio `factor` times as fast, which moves its pitch and formants too.
audio::Waveform change_speed(const audio::Waveform& audio, double factor);

/// The audio in a numbered condition that no training copy has: one room and one change of speed
/// for every recording, so that all voices in it have something in common.
audio::Waveform in_strange_condition(const audio::Waveform& audio, int condition);

/// The start of the audio, of a length drawn from its samples, in a numbered distortion that is the
/// same for every recording: clipping, noise, a small room, half speed, or a hall and a narrow
/// band.
audio::Waveform distorted(const audio::Waveform& audio, int distortion);

}  // namespace earmark::channel
