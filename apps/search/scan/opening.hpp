#pragma once

#include <map>

#include "apps/search/scan/survey.hpp"
#include "graph/spill_file.hpp"

namespace earmark::scan {

/// The most voices that a system is fitted to.
inline constexpr std::size_t cohort_voices = 400;

/// The start of an archive, held back in a nameless file until the system has been fitted to it.
/// So no audio is read twice, and a pipe gives the same fit as a folder.
class Opening {
 public:
  explicit Opening(const std::filesystem::path& spill_folder) : disk_(spill_folder) {}

  void add(std::vector<Piece> pieces);
  /// Once it is, further pieces are held but not sampled.
  bool is_complete() const;

  /// The sounds of up to `cohort_voices` different voices, chosen by their hash.
  std::vector<std::string> sample() const;
  /// Thread-safe.
  graph::Snapshot print_of(const std::string& sound) const;

  /// Hands over all the pieces, in order and a few megabytes at a time.
  void release(const std::function<void(std::span<Piece>)>& take);

 private:
  struct Held {
    Piece piece;  ///< Without its stretch.
    std::optional<graph::SpillFile::Extent> stretch;
  };

  graph::SpillFile disk_;
  std::vector<Held> held_;
  std::map<std::string, graph::SpillFile::Extent> prints_;  ///< By sound.
  std::size_t voices_ = 0;
  std::size_t different_voices_ = 0;
  double speech_s_ = 0;
};

}  // namespace earmark::scan
