#pragma once

#include <string>
#include <string_view>

namespace earmark::lists {

/// `text` as one cell of a TSV file. Ordinary text is unchanged. Text that would break the row, be
/// trimmed, be run as a formula by a spreadsheet or not be UTF-8 gets a leading apostrophe, after
/// which a backslash, tab and line break are written \\, \t, \n and \r, and other awkward bytes
/// \xHH.
std::string table_cell(std::string_view text);

/// The same for files whose columns are separated by spaces.
std::string table_word(std::string_view text);

/// The value of a JSON string, which cannot hold bytes that are not UTF-8. Text with such bytes is
/// written as its cell is, and so is text that looks like such a cell, so no two texts are alike.
std::string json_text(std::string_view text);

/// The exact inverse of table_cell() and table_word(). A cell that neither could have written is
/// returned as it is.
std::string cell_text(std::string_view cell);

/// `text` without the spaces, tabs and no-break spaces at its ends.
std::string_view trimmed(std::string_view text);

}  // namespace earmark::lists
