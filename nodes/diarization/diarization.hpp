#pragma once

#include <string_view>
#include <vector>

#include "nodes/diarization/turns.hpp"

// What recording nodes pass to each other. Times are from the start of the window.
namespace earmark::diarization {

struct Talker {
  Turns turns;  ///< Never empty.
  bool operator==(const Talker&) const = default;
  void fields(auto& visit) { visit(turns); }
};

/// Who spoke when, on one channel of a window.
struct Diarization {
  static constexpr std::string_view port_name = "diarization";
  std::vector<Talker> talkers;  ///< In order of appearance.
  void fields(auto& visit) { visit(talkers); }
};

/// Turns of one talker with no other talker between them.
struct Passage {
  Turns turns;
  bool is_checked_alone = false;
  void fields(auto& visit) { visit(turns, is_checked_alone); }
};

/// How a window is cut for the segment nodes. Each talker's passages together are a segment, which
/// finds them best. One of those may be somebody else's, so a passage can also be a segment alone.
struct Segments {
  static constexpr std::string_view port_name = "segments";
  std::vector<std::vector<Passage>> talkers;
  void fields(auto& visit) { visit(talkers); }
};

}  // namespace earmark::diarization
