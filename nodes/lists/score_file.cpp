#include "nodes/lists/score_file.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "nodes/lists/table_cell.hpp"

namespace earmark::lists {
namespace {

using scoring::Verdict;

std::string exact_text(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

Verdict verdict_in(const TextTable& table, std::string_view cell) {
  for (std::size_t i = 0; i < scoring::verdict_names.size(); ++i) {
    if (is_one_of(cell, scoring::verdict_names[i])) return static_cast<Verdict>(i);
  }
  if (is_one_of(cell, "f false 0 no reject")) return Verdict::no_match;
  if (is_one_of(cell, "t true 1 yes accept")) return Verdict::match;
  table.fail("the decision is '{:.80}'; expected match, no-match, unsure, failed, t or f", cell);
}

void add_score(ScoreList& result, const TextTable& table, const TrialCells& trial,
               std::string_view score_cell, std::optional<Verdict> verdict) {
  result.list.add(table, trial);
  const double score =
      verdict == Verdict::failed ? failed_score : table.number(score_cell, "score");
  const bool failed = score == failed_score;
  result.scores.push_back(failed ? -std::numeric_limits<double>::infinity() : score);
  if (verdict) result.verdicts.push_back(failed ? Verdict::failed : *verdict);
}

void add_scores_by_name(TextTable& table, ScoreList& result) {
  const auto model = table.column(headings::model);
  const auto segment = table.column(headings::segment);
  const auto side = table.column(headings::side);
  const auto gender = table.column(headings::gender);
  const auto score = table.column(headings::score);
  const auto decision = table.column("decision");
  const auto weight = table.column("weight");
  if (!score) table.fail("the header has no 'score' column; is this a score file?");
  while (table.next()) {
    add_score(result, table, {table[model], table[segment], table[side], table[gender]},
              table[score],
              decision ? std::optional(verdict_in(table, table[decision])) : std::nullopt);
    if (!weight) continue;
    const double share = table[weight].empty() ? 0 : table.number(table[weight], "weight");
    result.weights.push_back(static_cast<float>(share));
  }
}

void add_scores_by_position(TextTable& row, ScoreList& result) {
  std::size_t width = 0;
  bool score_is_first = false;
  while (row.next()) {
    if (width == 0) {
      width = row.size();
      score_is_first = parse_number(row[0]) && ends_a_path(row[2]);
    }
    if (row.size() != width) {
      row.fail("{} columns, but line {} has {}", row.size(), result.list.trials[0].line, width);
    }
    if (width == 3 && score_is_first) {
      add_score(result, row, {row[1], row[2]}, row[0], std::nullopt);
    } else if (width == 3 || (width == 4 && parse_side(row[2]))) {
      add_score(result, row, {row[0], row[1], width == 4 ? row[2] : ""}, row[width - 1],
                std::nullopt);
    } else if (width == 8 || width == 9) {
      add_score(result, row, {row[4], row[5], width == 9 ? row[6] : "", row[3]}, row[width - 1],
                verdict_in(row, row[width - 2]));
    } else {
      row.fail(
          "{} columns; expected 'model segment score', NIST's 8 or 9 columns, or a header "
          "with model, segment and score",
          width);
    }
  }
}

}  // namespace

ScoreWriter::ScoreWriter(Options options, std::function<void(std::string_view)> sink)
    : options_(std::move(options)), sink_(std::move(sink)) {
  if (options_.format != ScoreFormat::tsv) return;
  buffer_ = "model\tsegment\tside\tscore\tdecision\tgender";
  buffer_ += options_.adapted ? "\tweight\n" : "\n";
}

void ScoreWriter::write(const TrialName& trial, double score, Verdict verdict, double weight) {
  if (!std::isfinite(score)) verdict = Verdict::failed;
  const bool failed = verdict == Verdict::failed;
  const std::string number = failed ? fmt::format("{:.0f}", failed_score) : exact_text(score);
  const std::string_view side = name_of(trial.side);
  const std::string_view gender = name_of(trial.gender);
  switch (options_.format) {
    case ScoreFormat::tsv:
      buffer_ +=
          fmt::format("{}\t{}\t{}\t{}\t{}\t{}", table_cell(trial.model), table_cell(trial.segment),
                      side, failed ? "" : number, scoring::name_of(verdict), gender);
      if (options_.adapted) buffer_ += '\t' + exact_text(failed ? 0 : weight);
      break;
    case ScoreFormat::nist:
      buffer_ += fmt::format("{} {} {} {} {} {} {} {} {}", table_word(options_.training_condition),
                             options_.adapted ? 'u' : 'n', table_word(options_.test_condition),
                             gender.empty() ? "-" : gender, table_word(trial.model),
                             table_word(trial.segment), side.empty() ? "a" : side,
                             verdict == Verdict::match ? 't' : 'f', number);
      break;
    case ScoreFormat::kaldi:
      std::string segment(trial.segment);
      if (trial.needs_side && !side.empty()) segment += fmt::format(":{}", side);
      buffer_ += fmt::format("{} {} {}", table_word(trial.model), table_word(segment), number);
      break;
  }
  buffer_ += '\n';
  if (buffer_.size() >= 1 << 16) flush();
}

void ScoreWriter::flush() {
  sink_(buffer_);
  buffer_.clear();
}

ScoreList parse_scores(const ListText& list) {
  TextTable table(list, std::array{headings::model, headings::segment});
  ScoreList result{.list = {.name = list.name}};
  if (table.has_header()) {
    add_scores_by_name(table, result);
  } else {
    add_scores_by_position(table, result);
  }
  if (result.scores.empty()) throw std::runtime_error(list.name + ": holds no scores");
  return result;
}

}  // namespace earmark::lists
