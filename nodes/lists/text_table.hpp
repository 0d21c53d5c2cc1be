#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace earmark::lists {

inline constexpr std::size_t max_list_bytes = std::size_t{4} << 30;
inline constexpr std::size_t max_line_bytes = std::size_t{1} << 20;
inline constexpr std::size_t max_columns = 1024;
inline constexpr std::size_t max_title_lines = 50;

/// A list's content, and its name for messages.
struct ListText {
  std::string name;
  std::string text;
};

/// The headings that one column may have, separated by spaces, most preferred first. They are
/// compared without regard to case, spaces or punctuation: "modelid" matches "Model ID".
using Headings = std::string_view;

/// The rows of a text table as people save it, one at a time. Blank rows, # comments and repeats
/// of the header are passed over.
class TextTable {
 public:
  /// The header is the early line that names all the `required` columns; what is above it is a
  /// title. Without one, each row is split at tabs, or else at the first kind of separator in it.
  /// With nothing required, rows are split at blanks alone. `list` must outlive the table.
  TextTable(const ListText& list, std::span<const Headings> required);

  bool has_header() const { return !header_.empty(); }
  const std::vector<std::string>& header() const { return header_; }
  std::optional<std::size_t> column(Headings headings) const;

  /// Moves to the next row, which ends the life of the last row's cells.
  bool next();

  std::size_t size() const { return cells_.size(); }
  /// Empty for a column that is absent.
  std::string_view operator[](std::optional<std::size_t> column) const {
    return column && *column < cells_.size() ? cells_[*column] : std::string_view();
  }
  /// Cells [first, end) as one, with what separates them: a name that holds spaces.
  std::string_view joined(std::size_t first, std::size_t end) const;
  bool is_split_at_blanks() const { return separator_ == ' '; }
  std::uint32_t line() const { return line_; }

  /// The cell as a finite number. `what` names it in the message when it is not one.
  double number(std::string_view cell, std::string_view what) const;

  /// Throws "file:line: message".
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
    fail_with(fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  [[noreturn]] void fail_with(const std::string& message) const;
  std::size_t header_strength(std::span<const Headings> required, bool is_comment) const;
  void find_header(std::span<const Headings> required);
  std::size_t end_of_line(std::size_t from) const;
  void move_past(std::size_t line_end);
  std::size_t split(std::size_t from, char separator);
  std::size_t take_quoted(std::size_t quote);
  void check_width() const;

  std::string_view name_;
  std::string_view text_;
  std::size_t position_ = 0;
  std::uint32_t line_ = 0;
  std::uint32_t next_line_ = 1;
  char separator_ = ' ';
  char fixed_separator_ = 0;  ///< 0 when each row chooses.
  bool has_open_quote_ = false;
  std::vector<std::string> header_;
  std::vector<std::string_view> cells_;
  std::vector<std::string_view> written_;  ///< The cells as they are in the text, quotes and all.
  std::deque<std::string> decoded_;
};

}  // namespace earmark::lists
