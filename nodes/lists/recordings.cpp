#include "nodes/lists/recordings.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace earmark::lists {
namespace {

double seconds_in(const TextTable& table, std::string_view cell, std::string_view what) {
  return seconds_of_time(cell, [&](std::string_view part) { return table.number(part, what); });
}

RecordingRow recording_in(const TextTable& table, std::string_view path,
                          std::string_view side = {}) {
  RecordingRow recording{.side = take_side(table, path, side), .line = table.line()};
  if (path.empty()) table.fail("the path is empty");
  recording.path = path;
  return recording;
}

void set_label(RecordingRow& recording, const TextTable& table, const std::string& name,
               std::string_view value) {
  if (name == "gender") value = name_of(gender_in(table, value));
  if (name.empty() || value.empty()) return;
  recording.labels[name] = name == "line" ? lower_case(value) : std::string(value);
}

/// A cell holds several files, as NIST lists them, only when each has its extension.
std::vector<std::string_view> files_in(std::string_view cell) {
  auto files = pieces_of(cell, ",");
  if (files.empty() || !std::ranges::all_of(files, ends_a_path)) files.assign(1, cell);
  return files;
}

std::vector<RecordingRow> recordings_by_name(TextTable& table, bool needs_speaker) {
  const auto path = table.column(headings::path);
  const auto side = table.column(headings::side);
  const auto start = table.column(headings::start);
  const auto end = table.column(headings::end);
  const auto speaker = table.column(
      needs_speaker && table.column("model modelid") ? "model modelid" : headings::speaker);
  std::vector<std::string> labels(table.header().size());
  std::ranges::transform(table.header(), labels.begin(), lower_case);
  std::ranges::replace(labels, std::string("speaker"), std::string());
  for (const auto column : {path, side, start, end}) {
    if (column) labels[*column].clear();
  }
  if (speaker) labels[*speaker] = "speaker";
  if (const auto gender = table.column(headings::gender)) labels[*gender] = "gender";

  std::vector<RecordingRow> recordings;
  while (table.next()) {
    if (needs_speaker && table[speaker].empty()) table.fail("the model is empty");
    for (const std::string_view file : files_in(table[path])) {
      RecordingRow& recording = recordings.emplace_back(recording_in(table, file, table[side]));
      set_span(recording, table, table[start], table[end]);
      for (std::size_t i = 0; i < table.size(); ++i)
        set_label(recording, table, labels[i], table[i]);
    }
  }
  return recordings;
}

RecordingRow recording_by_position(const TextTable& table) {
  // A path may hold the separator, so it runs up to its extension when it has one.
  std::size_t end = 1;
  while (end <= table.size() && !ends_a_path(table[end - 1])) ++end;
  if (end > table.size()) end = 1;
  RecordingRow recording = recording_in(table, table.joined(0, end));
  const std::array<std::string, 4> labels{"speaker", "gender", "line", "session"};
  if (table.size() > end + labels.size() || table.joined(0, end).find('\t') != std::string::npos) {
    table.fail("expected path, speaker, gender, line and session, or a header with a path column");
  }
  for (std::size_t i = end; i < table.size(); ++i) {
    set_label(recording, table, labels[i - end], table[i]);
  }
  return recording;
}

void add_enrolment_by_position(const TextTable& table, std::vector<RecordingRow>& recordings) {
  const bool has_gender = table.size() > 2 && parse_gender(table[1]);
  const std::size_t first = has_gender ? 2 : 1;
  const bool has_side = table.size() > first + 1 && parse_side(table[table.size() - 1]);
  const std::size_t end = table.size() - (has_side ? 1 : 0);
  const std::size_t before = recordings.size();
  const auto add = [&](std::string_view files) {
    for (const std::string_view file : pieces_of(files, ",;")) {
      recordings.push_back(recording_in(table, file, table[end]));
      set_label(recordings.back(), table, "speaker", table[0]);
      if (has_gender) set_label(recordings.back(), table, "gender", table[1]);
    }
  };
  for (std::size_t from = first, i = first; i < end; ++i) {
    if (table.is_split_at_blanks() && i + 1 < end && !ends_a_path(table[i])) continue;
    add(table.joined(from, i + 1));
    from = i + 1;
  }
  if (table[0].empty() || recordings.size() == before) {
    table.fail("expected a model and its files, as in 'M1234 one.sph:A,two.sph:B'");
  }
}

std::vector<RecordingRow> some_recordings(std::vector<RecordingRow> recordings,
                                          const ListText& list) {
  if (recordings.empty()) throw std::runtime_error(list.name + ": lists no recordings");
  return recordings;
}

}  // namespace

void set_span(RecordingRow& recording, const TextTable& table, std::string_view start,
              std::string_view end) {
  if (!start.empty()) recording.start_s = seconds_in(table, start, "start");
  if (!end.empty()) recording.end_s = seconds_in(table, end, "end");
  if (recording.end_s == -1.0) recording.end_s.reset();
  if (recording.start_s < 0 || (recording.end_s && *recording.end_s <= recording.start_s)) {
    table.fail("the span is from '{}' to '{}'; expected seconds with 0 <= start < end", start, end);
  }
}

std::vector<RecordingRow> parse_recordings(const ListText& list) {
  TextTable table(list, std::array{headings::path});
  if (table.has_header()) return some_recordings(recordings_by_name(table, false), list);
  std::vector<RecordingRow> recordings;
  while (table.next()) recordings.push_back(recording_by_position(table));
  return some_recordings(std::move(recordings), list);
}

std::vector<RecordingRow> parse_enrolment(const ListText& list) {
  TextTable table(list, std::array{headings::speaker, headings::path});
  if (table.has_header()) return some_recordings(recordings_by_name(table, true), list);
  std::vector<RecordingRow> recordings;
  while (table.next()) add_enrolment_by_position(table, recordings);
  return some_recordings(std::move(recordings), list);
}

}  // namespace earmark::lists
