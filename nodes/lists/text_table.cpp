#include "nodes/lists/text_table.hpp"

#include <algorithm>
#include <stdexcept>

#include "nodes/lists/fields.hpp"
#include "nodes/lists/table_cell.hpp"
#include "nodes/lists/utf8.hpp"

namespace earmark::lists {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
bool is_line_break(char byte) { return byte == '\n' || byte == '\r'; }

/// "Start (s)" and "start_s" both give "starts".
std::string bare_heading(std::string_view heading) {
  std::string bare = lower_case(heading);
  std::erase_if(bare, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return bare;
}

bool is_spreadsheet_error(std::string_view row) {
  return row.starts_with('#') && is_one_of(row.substr(0, row.find_first_of(" \t,;")),
                                           "#name? #ref! #n/a #value! #div/0! #num! #null!");
}

/// A comment, empty cells, a Markdown fence, or Excel's note of the separator.
bool holds_no_data(std::string_view row) {
  return row.starts_with('#') || row.find_first_not_of(",;\t \x1A") == std::string_view::npos ||
         row.starts_with("```") || (row.starts_with("sep=") && row.size() <= 5);
}

char separator_of(std::string_view row) {
  if (const std::size_t tab = row.find('\t'); tab != std::string_view::npos) {
    // A key has three columns, so with one tab the other separator is a space.
    const bool is_mixed = tab == row.rfind('\t') && parse_answer(pieces_of(row, " \t").back());
    return is_mixed ? ' ' : '\t';
  }
  const std::size_t from = row.starts_with('"') ? row.find('"', 1) : 0;
  const std::size_t first = row.find_first_not_of(' ', row.find_first_of(" ,;", from));
  return first != std::string_view::npos && (row[first] == ',' || row[first] == ';') ? row[first]
                                                                                     : ' ';
}

}  // namespace

TextTable::TextTable(const ListText& list, std::span<const Headings> required)
    : name_(list.name), text_(list.text), fixed_separator_(required.empty() ? ' ' : 0) {
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
    fail("is UTF-16 text; save it as UTF-8");
  }
  if (text_.find('\0') != std::string_view::npos) {
    fail("is not a text file (it holds zero bytes); expected a list saved as UTF-8 text or CSV");
  }
  if (const std::size_t valid = valid_utf8_bytes(text_); valid < text_.size()) {
    for (line_ = 1; end_of_line(position_) < valid; line_ = next_line_) {
      move_past(end_of_line(position_));
    }
    fail("this line is not UTF-8 text; save the list as UTF-8 (in Excel, as 'CSV UTF-8')");
  }
  if (text_.starts_with(byte_order_mark)) text_.remove_prefix(byte_order_mark.size());
  if (!required.empty()) find_header(required);
}

// How many known headings the current cells are; 0 when they are not a header. A title or a
// comment may hold the headings' words too, so the more a line looks like prose, the fewer other
// words it may have.
std::size_t TextTable::header_strength(std::span<const Headings> required, bool is_comment) const {
  if (size() > max_columns) return 0;
  std::vector<std::string> bare(size());
  std::ranges::transform(cells_, bare.begin(), bare_heading);
  for (const Headings headings : required) {
    if (std::ranges::none_of(bare, [&](auto& word) { return is_one_of(word, headings); })) return 0;
  }
  const std::size_t known = std::ranges::count_if(bare, is_known_heading);
  const std::size_t needed = is_comment ? size() : is_split_at_blanks() ? (size() + 1) / 2 : 1;
  if (known < needed || (known == 1 && size() > 1 && is_split_at_blanks())) return 0;
  return is_comment ? known : known + max_columns;
}

void TextTable::find_header(std::span<const Headings> required) {
  struct Line {
    std::size_t start = 0;
    std::size_t end = 0;
    std::uint32_t number = 0;
  };
  std::size_t best_strength = 0;
  Line header;
  Line above_header;
  Line last_row;
  for (std::size_t seen = 0; seen <= max_title_lines && position_ < text_.size();) {
    line_ = next_line_;
    const std::size_t end = end_of_line(position_);
    const Line line{std::min(text_.substr(0, end).find_first_not_of("# ", position_), end), end,
                    line_};
    const bool is_comment = text_[position_] == '#';
    move_past(end);
    if (line.start == end) continue;
    ++seen;
    if (is_comment && last_row.number > 0) continue;
    for (const char separator : {'\t', ';', ',', ' '}) {
      if (split(line.start, separator) != end) continue;
      const std::size_t strength = header_strength(required, is_comment);
      if (strength <= best_strength) continue;
      best_strength = strength;
      header_.assign(cells_.begin(), cells_.end());
      fixed_separator_ = separator;
      header = line;
      above_header = last_row;
    }
    if (!is_comment) last_row = line;
  }
  if (above_header.number > 0 && fixed_separator_ != ' ') {
    split(above_header.start, fixed_separator_);
    line_ = above_header.number;
    if (size() > 1 && size() == header_.size() && std::ranges::count(cells_, "") == 0) {
      fail("this looks like a row, but is above the header on line {}; move it, or start it with #",
           header.number);
    }
  }
  position_ = header.end;
  line_ = header.number;
  next_line_ = std::max(line_, 1U);
}

std::optional<std::size_t> TextTable::column(Headings headings) const {
  for (const std::string_view wanted : pieces_of(headings, " ")) {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < header_.size(); ++i) {
      if (bare_heading(header_[i]) != wanted) continue;
      if (found) fail("two columns are named '{}'; rename one", header_[i]);
      found = i;
    }
    if (found) return found;
  }
  return std::nullopt;
}

std::size_t TextTable::end_of_line(std::size_t from) const {
  const std::string_view rest = text_.substr(from, max_line_bytes + 1);
  const auto length = static_cast<std::size_t>(
      std::ranges::find_if(rest, [](char byte) { return is_line_break(byte); }) - rest.begin());
  if (length > max_line_bytes)
    fail("the line is longer than the limit of {} bytes", max_line_bytes);
  return from + length;
}

void TextTable::move_past(std::size_t line_end) {
  position_ = line_end + (text_.substr(line_end).starts_with("\r\n") ? 2 : 1);
  ++next_line_;
}

// Returns the place after the closing quote, or `quote` when the quotes are part of the text.
std::size_t TextTable::take_quoted(std::size_t quote) {
  std::string cell;
  const std::string_view rest = text_.substr(quote, max_line_bytes);
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] != '"' || rest.substr(i++).starts_with("\"\"")) {
      cell += rest[i];
      continue;
    }
    while (separator_ != ' ' && i < rest.size() && rest[i] == ' ') ++i;
    if (i < rest.size() && rest[i] != separator_ && !is_line_break(rest[i]) && !is_blank(rest[i])) {
      has_open_quote_ = std::ranges::any_of(cell, is_line_break);
      return quote;
    }
    cells_.push_back(trimmed(decoded_.emplace_back(std::move(cell))));
    return quote + i;
  }
  has_open_quote_ = true;
  return quote;
}

// Returns where the row ends, which a quoted cell can put on a later line.
std::size_t TextTable::split(std::size_t from, char separator) {
  separator_ = separator;
  has_open_quote_ = false;
  cells_.clear();
  written_.clear();
  if (!decoded_.empty()) decoded_.clear();
  const bool at_blanks = is_split_at_blanks();
  const auto separates = [&](char byte) { return at_blanks ? is_blank(byte) : byte == separator; };
  std::size_t end = end_of_line(from);
  for (std::size_t at = from; at < end && !has_open_quote_; ++at) {
    while (at < end && (at_blanks ? is_blank(text_[at]) : text_[at] == ' ')) ++at;
    const std::size_t start = at;
    if (at < end && text_[at] == '"') at = take_quoted(at);
    if (at > end) end = end_of_line(at);
    if (at == start) {
      while (at < end && !separates(text_[at])) ++at;
      cells_.push_back(trimmed(text_.substr(start, at - start)));
    }
    written_.push_back(text_.substr(start, at - start));
    if (at_blanks && written_.back() == "#") {
      cells_.pop_back();
      break;
    }
    if (cells_.back().starts_with('\'')) {
      cells_.back() = decoded_.emplace_back(cell_text(cells_.back()));
    }
  }
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return end;
}

bool TextTable::next() {
  while (position_ < text_.size()) {
    line_ = next_line_;
    if (text_.substr(position_).starts_with(byte_order_mark)) position_ += byte_order_mark.size();
    const std::size_t line_end = end_of_line(position_);
    const std::string_view row = trimmed(text_.substr(position_, line_end - position_));
    if (is_spreadsheet_error(row))
      fail("the row starts with a spreadsheet's error; restore the cell");
    if (holds_no_data(row)) {
      move_past(line_end);
      continue;
    }
    const std::size_t start = has_header() ? position_ : row.data() - text_.data();
    const std::size_t end = split(start, fixed_separator_ ? fixed_separator_ : separator_of(row));
    if (has_open_quote_) fail("a quote is opened and not closed");
    const std::string_view quoted_lines = text_.substr(line_end, end - line_end);
    next_line_ += std::ranges::count(quoted_lines, '\n');
    move_past(end);
    if (cells_.empty() || std::ranges::equal(cells_, header_)) continue;
    check_width();
    return true;
  }
  return false;
}

void TextTable::check_width() const {
  if (!has_header() || size() == header_.size()) return;
  if (size() > header_.size()) {
    fail("{} cells, but the header has {}; put quotes round a cell that holds the separator",
         size(), header_.size());
  }
  if (is_split_at_blanks()) {
    fail("{} cells, but the header has {}; with empty cells, separate columns by tabs or commas",
         size(), header_.size());
  }
}

std::string_view TextTable::joined(std::size_t first, std::size_t end) const {
  if (end <= first + 1) return end > first ? cells_[first] : std::string_view();
  return {written_[first].data(), written_[end - 1].data() + written_[end - 1].size()};
}

double TextTable::number(std::string_view cell, std::string_view what) const {
  if (const auto value = parse_number(cell)) return *value;
  std::string spelled(cell);
  if (spelled.starts_with("\u2212")) spelled.replace(0, 3, "-");
  if (const std::size_t comma = spelled.find(','); comma != std::string::npos) {
    // Where semicolons separate the cells, the comma is the decimal mark.
    const bool may_group =
        spelled.size() - comma == 4 && spelled.find_first_of("123456789") < comma;
    if (may_group && separator_ != ';') {
      fail("the {} '{}' is ambiguous; write it with a decimal point and no comma", what, cell);
    }
    spelled[comma] = '.';
  }
  if (const auto value = parse_number(spelled)) return *value;
  fail("the {} is '{:.80}'; expected a finite number", what, cell);
}

void TextTable::fail_with(const std::string& message) const {
  throw std::runtime_error(line_ == 0 ? fmt::format("{}: {}", name_, message)
                                      : fmt::format("{}:{}: {}", name_, line_, message));
}

}  // namespace earmark::lists
