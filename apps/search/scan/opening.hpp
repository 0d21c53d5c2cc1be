#pragma once

#include <map>

#include "apps/search/scan/extraction.hpp"
#include "graph/spill_file.hpp"

namespace earmark::scan {

/// The most voices that a system is fitted to.
inline constexpr std::size_t cohort_voices = 400;

/// The start of an archive, held back in a nameless file until the system has been fitted to it.
/// So no audio is read twice, and a pipe gives the same fit as a folder.
class Opening {
 public:
  explicit Opening(const std::filesystem::path& spill_folder) : disk_(spill_folder) {}

  void add(std::vector<Arrival> arrivals);
  /// Once it is, further arrivals are held but not sampled.
  bool is_complete() const;

  /// The audio_hashes of up to `cohort_voices` different voices, chosen by their hash.
  std::vector<std::string> sample() const;
  /// Thread-safe.
  graph::Snapshot voiceprint_of(const std::string& audio_hash) const;

  /// Hands over all the arrivals, in order and a few megabytes at a time.
  void release(const std::function<void(std::span<Arrival>)>& take);

 private:
  struct Held {
    Arrival arrival;  ///< Without its window.
    std::optional<graph::SpillFile::Extent> window;
  };

  graph::SpillFile disk_;
  std::vector<Held> held_;
  std::map<std::string, graph::SpillFile::Extent> voiceprints_;  ///< By audio_hash.
  std::size_t voices_ = 0;
  std::size_t different_voices_ = 0;
  double speech_s_ = 0;
};

}  // namespace earmark::scan
