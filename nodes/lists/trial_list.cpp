#include "nodes/lists/trial_list.hpp"

#include <array>
#include <stdexcept>

namespace earmark::lists {
namespace {

bool is_digit_answer(std::string_view cell) { return cell == "0" || cell == "1"; }

/// `model [gender] segment [side] [answer ...]`, or VoxCeleb's `answer model segment`.
TrialCells cells_by_position(const TextTable& row) {
  if (row.size() < 2) {
    row.fail("found only '{:.80}'; expected a model and a segment, or a header that names them",
             row[0]);
  }
  TrialCells cells{.model = row[0]};
  std::size_t first = 1;
  if (row.size() > 2 && parse_gender(row[1])) cells.gender = row[first++];
  std::size_t end = first + 1;
  while (end < row.size() && !parse_answer(row[end])) ++end;
  if (end == row.size() && end > first + 1 && is_digit_answer(row[end - 1])) --end;
  cells.answer = row[end];
  const std::string_view last = row[end - 1];
  if (end > first + 1 && last.size() == 1 && !parse_number(last)) cells.side = row[--end];
  if (first == 1 && end == row.size() && end > 2 &&
      (is_digit_answer(row[0]) || parse_answer(row[0]))) {
    // Paths with spaces: the first ends at its extension.
    std::size_t second = 2;
    while (end > 3 && second < end && !ends_a_path(row[second - 1])) {
      ++second;
    }
    if (second < end) {
      return {.model = row.joined(1, second), .segment = row.joined(second, end), .answer = row[0]};
    }
  }
  if (end > first + 1 && !row.is_split_at_blanks()) {
    row.fail(
        "'{:.80}' is neither a side (a, b) nor an answer (target, nontarget); add a header "
        "that names the columns",
        row[first + 1]);
  }
  cells.segment = row.joined(first, end);
  return cells;
}

void add_headerless_trials(TextTable& table, TrialList& list) {
  const auto layout_of = [](const TrialCells& cells) {
    return std::array{cells.gender.empty(), cells.answer.empty()};
  };
  std::array<bool, 2> first_layout{};
  while (table.next()) {
    const TrialCells cells = cells_by_position(table);
    const auto layout = layout_of(cells);
    if (list.trials.empty()) first_layout = layout;
    if (layout != first_layout) {
      table.fail(
          "only one of this line and line {} has {}; correct it, or start a title with #",
          list.trials.front().line,
          layout[0] != first_layout[0] ? "a gender (m, f)" : "an answer (target, nontarget)");
    }
    list.add(table, cells);
  }
}

}  // namespace

void TrialList::add(const TextTable& table, TrialCells cells) {
  const Side side = take_side(table, cells.segment, cells.side);
  if (cells.model.empty()) table.fail("the model is empty");
  if (cells.segment.empty()) table.fail("the segment is empty");
  const std::uint32_t model = models.add(cells.model);
  genders.resize(models.size());
  if (const Gender gender = gender_in(table, cells.gender); gender != Gender::unknown) {
    if (genders[model] != Gender::unknown && genders[model] != gender) {
      table.fail("model '{}' is {} here but {} on an earlier line; a model has one gender",
                 cells.model, name_of(gender), name_of(genders[model]));
    }
    genders[model] = gender;
  }
  trials.push_back(
      {model, segments.add(cells.segment), table.line(), side, answer_in(table, cells.answer)});
}

std::string TrialList::describe(const ListedTrial& trial) const {
  return fmt::format("{}:{}: model {}, segment {}{}{}", name, trial.line, models[trial.model],
                     segments[trial.segment], trial.side == Side::unnamed ? "" : ":",
                     name_of(trial.side));
}

TrialList parse_trials(const ListText& list) {
  TextTable table(list, std::array{headings::model, headings::segment});
  TrialList result{.name = list.name};
  if (table.has_header()) {
    const auto model = table.column(headings::model);
    const auto segment = table.column(headings::segment);
    const auto side = table.column(headings::side);
    const auto gender = table.column(headings::gender);
    const auto answer = table.column(headings::answer);
    if (table.column(headings::start) || table.column(headings::end)) {
      table.fail("a trial cannot have a time span; name spans in a Kaldi folder's segments file");
    }
    while (table.next()) {
      result.add(table, {table[model], table[segment], table[side], table[gender], table[answer]});
    }
  } else {
    add_headerless_trials(table, result);
  }
  if (result.trials.empty()) throw std::runtime_error(list.name + ": holds no trials");
  return result;
}

TrialList parse_key(const ListText& list) {
  TrialList key = parse_trials(list);
  for (const ListedTrial& trial : key.trials) {
    if (trial.is_target) continue;
    throw std::runtime_error(key.describe(trial) +
                             " has no answer; a key says target or nontarget for every trial");
  }
  return key;
}

}  // namespace earmark::lists
