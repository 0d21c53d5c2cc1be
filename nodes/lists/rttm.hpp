#pragma once

#include <string>
#include <vector>

#include "nodes/lists/text_table.hpp"

namespace earmark::lists {

struct SpeakerTurn {
  std::string file;
  int channel = 0;  ///< From 0 (side A). RTTM counts from 1, and its 0 is read as 1.
  double start_s = 0;
  double end_s = 0;
  std::string speaker;
};

/// An RTTM file's SPEAKER lines, in order; turns without length are left out.
std::vector<SpeakerTurn> parse_rttm(const ListText& list);

}  // namespace earmark::lists
