#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "nodes/diarization/audio_fingerprint.hpp"
#include "nodes/diarization/turns.hpp"

namespace earmark::speakers {

using diarization::Turns;

/// Where some speech came from.
struct Origin {
  std::string path;      ///< As the user gave it.
  std::string location;  ///< The absolute path; empty for a pipe.
  std::string content;   ///< A hash of the file's bytes.
  int side = 0;
  Turns turns;             ///< From the start of the file; never empty.
  std::string audio_hash;  ///< A hash of the turns' samples, which a lossless copy shares.
  diarization::AudioFingerprint fingerprint;  ///< Of those samples; any copy shares it.
};

/// Gives the location of what a walk through these PATH arguments meets.
class Locator {
 public:
  explicit Locator(std::span<const std::string> arguments);

  std::string operator()(const std::string& path) const;

 private:
  std::filesystem::path folder_ = std::filesystem::current_path();
  std::vector<std::string> pipes_;  ///< Each with a final slash.
};

}  // namespace earmark::speakers
