#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace earmark::report {

/// All plain text. The first column is aligned left and the others right.
struct Table {
  std::string title;
  std::vector<std::string> header;
  std::string note;
  std::vector<std::vector<std::string>> rows;  ///< Each as long as the header.
};

/// For a terminal.
std::string text_of(const Table& table);

std::string html_of(const Table& table);

/// The number of characters in UTF-8 text.
std::size_t width_of(std::string_view text);

}  // namespace earmark::report
