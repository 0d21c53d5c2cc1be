#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "graph/observer.hpp"
#include "nodes/audio/source.hpp"
#include "nodes/channel/line_simulator.hpp"
#include "nodes/lists/jobs.hpp"

namespace earmark::study {

/// Recordings to be joined in order and sent over one line.
struct PlannedCall {
  std::string name;  ///< Safe as a file's name.
  std::string line;  ///< A kind of line, "none" for no line, or empty for any telephone.
  std::vector<audio::Source> parts;
};

/// A recording list's rows, grouped by their column `call`. A row without one is a call of its
/// own, named after its file.
std::vector<PlannedCall> plan_calls(const std::filesystem::path& list,
                                    const lists::AudioAccess& access);

struct SimulatedCall {
  audio::Waveform audio;  ///< At 8 kHz.
  std::string line;
};

/// The result depends on the samples, the kind of line and the seed alone.
SimulatedCall simulate_call(const PlannedCall& call, std::uint64_t seed);

struct WrittenCall {
  std::string path;
  std::string line;
};

/// Simulates the calls into WAV files, and returns those that did not fail.
std::vector<WrittenCall> write_calls(std::span<const PlannedCall> calls,
                                     const std::filesystem::path& folder, std::uint64_t seed,
                                     graph::Observer& observer);

}  // namespace earmark::study
