#pragma once

#include <functional>
#include <map>
#include <span>

#include "apps/search/scan/extraction.hpp"
#include "graph/spill_file.hpp"

namespace earmark::scan {

struct BatchOptions {
  /// A batch is complete with this many different voices and this much speech. Short clips often
  /// come in a folder for each speaker, so more of them are looked through.
  std::size_t least_voices = 400;
  double least_speech_s = 2.5 * 3600;
  /// These bound the wait in an archive of copies, of very short clips, or with hardly any speech.
  std::size_t most_voices = 3000;
  std::size_t most_arrivals = 20'000;
  std::size_t sampled_voices = 300;  ///< Those that the cohort is offered.
};

/// A few hours of an archive, held back in a nameless file until the cohort has met their people.
/// So no audio is read twice, and a pipe gives the same hits as a folder.
class Batch {
 public:
  Batch(const std::filesystem::path& spill_folder, BatchOptions options)
      : disk_(spill_folder), options_(options) {}

  /// Only the voices of a window that `is_new` count, and can be sampled.
  void add(Arrival arrival, bool is_new);

  bool is_complete() const;
  std::size_t voices() const { return voices_; }

  /// Voiceprints of different voices, chosen and ordered by their audio's hash.
  std::vector<graph::Snapshot> sample() const;

  /// The window_key() of every window.
  const std::vector<std::string>& windows() const { return windows_; }

  /// Hands over all the arrivals, in order and a few megabytes at a time.
  void release(const std::function<void(std::span<Arrival>)>& take);

 private:
  struct Held {
    Arrival arrival;  ///< Without its window.
    std::optional<graph::SpillFile::Extent> window;
  };
  struct Place {
    std::size_t held = 0;
    std::size_t voice = 0;
  };

  graph::SpillFile disk_;
  BatchOptions options_;
  std::vector<Held> held_;
  std::vector<std::string> windows_;
  std::map<std::string, Place> places_;  ///< By the audio's hash.
  std::size_t voices_ = 0;
  double speech_s_ = 0;
};

}  // namespace earmark::scan
