#include "nodes/lists/rttm.hpp"

#include <algorithm>

#include "nodes/lists/fields.hpp"

namespace earmark::lists {
namespace {

int rttm_channel(const TextTable& table, std::string_view cell) {
  if (const auto side = parse_side(cell)) return static_cast<int>(*side);
  if (is_one_of(cell, "<na>")) return 0;
  const double channel = table.number(cell, "channel");
  if (channel < 0 || channel > 1024) table.fail("the channel is '{}'; expected 1, 2...", cell);
  return std::max(static_cast<int>(channel) - 1, 0);
}

}  // namespace

std::vector<SpeakerTurn> parse_rttm(const ListText& list) {
  constexpr std::string_view other_types =
      "spkr-info segment noscore no_rt_metadata lexeme non-lex non-speech filler edit ip su cb a/p";
  std::vector<SpeakerTurn> turns;
  for (TextTable table(list, {}); table.next();) {
    if (table[0].starts_with(";;") || is_one_of(table[0], other_types)) continue;
    if (!is_one_of(table[0], "speaker") || table.size() < 8 || table.size() > 10) {
      table.fail("expected RTTM: 'SPEAKER file channel start duration <NA> <NA> name <NA> <NA>'");
    }
    const double start_s = table.number(table[3], "start");
    const double duration_s = table.number(table[4], "duration");
    if (start_s < 0 || duration_s < 0) table.fail("the start and duration cannot be negative");
    if (duration_s == 0) continue;
    turns.push_back({std::string(table[1]), rttm_channel(table, table[2]), start_s,
                     start_s + duration_s, std::string(table[7])});
  }
  return turns;
}

}  // namespace earmark::lists
