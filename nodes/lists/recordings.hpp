#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "nodes/lists/fields.hpp"
#include "nodes/lists/text_table.hpp"

namespace earmark::lists {

/// One side and time span of a file, as a list gives it.
struct RecordingRow {
  std::string path;
  Side side = Side::unnamed;
  double start_s = 0;
  std::optional<double> end_s;
  std::map<std::string, std::string> labels;  ///< Never an empty value; `gender` is m or f.
  std::uint32_t line = 0;
  std::string utterance;  ///< Its id in a Kaldi folder.
  bool is_command = false;
};

/// A table with a `path` column; without a header, `path [speaker [gender [line [session]]]]`.
std::vector<RecordingRow> parse_recordings(const ListText& list);

/// NIST's `model [gender] file:A,file:B`, or a table with a header. The label `speaker` is the
/// model.
std::vector<RecordingRow> parse_enrolment(const ListText& list);

/// Reads a span in seconds or [h:]m:s. An empty cell, or an end of -1, is the file's edge.
void set_span(RecordingRow& recording, const TextTable& table, std::string_view start,
              std::string_view end);

}  // namespace earmark::lists
