#pragma once

#include <map>
#include <string>
#include <vector>

#include "apps/search/scan/extraction.hpp"
#include "apps/search/speakers/database.hpp"

namespace earmark::scan {

/// Takes recorded prompts out of a scan's windows, which it is given in order. What it remembers is
/// saved with each window's results, so a scan that resumes leaves out what one clean run would.
class PromptFilter {
 public:
  /// Starts from what earlier scans have saved. Unless it `is_on`, it takes nothing out.
  PromptFilter(speakers::Database& database, bool is_on);

  /// Drops the voices that are prompts, and the prompts among the turns of other voices.
  void sift(Arrival& arrival);

  /// It needs the transaction that records the window as searched.
  static void save(speakers::Database& database, const Arrival& arrival);

  /// A sentence for each of the prompts that were left out most often.
  std::vector<std::string> summary() const;

 private:
  struct Sightings {
    std::string place;  ///< Of the first.
    std::string latest_path;
    std::size_t recordings = 0;
  };
  void count(const Recording& recording, int side, const diarization::Recurrences::Prompt& prompt);

  bool is_on_;
  diarization::PromptFinder finder_;
  std::map<std::int64_t, Sightings> sightings_;
};

}  // namespace earmark::scan
