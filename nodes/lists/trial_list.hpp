#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nodes/lists/fields.hpp"
#include "nodes/lists/names.hpp"
#include "nodes/lists/text_table.hpp"

namespace earmark::lists {

struct ListedTrial {
  std::uint32_t model = 0;
  std::uint32_t segment = 0;
  std::uint32_t line = 0;
  Side side = Side::unnamed;
  std::optional<bool> is_target;

  std::uint64_t segment_and_side() const {
    return std::uint64_t{segment} << 8 | static_cast<std::uint8_t>(side);
  }
};

/// One trial's cells, any of the last three empty.
struct TrialCells {
  std::string_view model;
  std::string_view segment;
  std::string_view side;
  std::string_view gender;
  std::string_view answer;
};

/// A trial list or a key, in the order of its file.
struct TrialList {
  std::string name;
  Names models;
  Names segments;
  std::vector<Gender> genders;  ///< Of each model.
  std::vector<ListedTrial> trials;

  /// Checks and appends the trial in the table's current row.
  void add(const TextTable& table, TrialCells cells);

  /// "file:line: model M, segment S:b", to start a message.
  std::string describe(const ListedTrial& trial) const;
};

/// NIST indexes and keys, Kaldi trials, VoxCeleb pairs, or a table with a header.
TrialList parse_trials(const ListText& list);

/// The same, where every trial must have an answer.
TrialList parse_key(const ListText& list);

}  // namespace earmark::lists
