#include "nodes/lists/table_cell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace earmark::lists {
namespace {

constexpr std::string_view escaped_bytes = "\\\t\n\r";
constexpr std::string_view escape_letters = "\\tnr";

bool is_control(char byte) { return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f; }

std::string escape_if_needed(std::string_view text, std::string_view bad_starts,
                             std::string_view separators) {
  const auto is_awkward = [&](char byte) {
    return is_control(byte) || std::ranges::find(separators, byte) != separators.end();
  };
  const bool is_padded = trimmed(text).size() != text.size();
  if (text.empty() || (bad_starts.find(text.front()) == std::string_view::npos && !is_padded &&
                       std::ranges::none_of(text, is_awkward))) {
    return std::string(text);
  }
  std::string cell = "'";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const auto known = escaped_bytes.find(text[i]); known != std::string_view::npos) {
      cell += {'\\', escape_letters[known]};
    } else if (is_awkward(text[i]) || (is_padded && i + 1 == text.size())) {
      cell += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[i]));
    } else {
      cell += text[i];
    }
  }
  return cell;
}

}  // namespace

std::string table_cell(std::string_view text) { return escape_if_needed(text, "=+-@'\"#`", ""); }

std::string table_word(std::string_view text) { return escape_if_needed(text, "'\"#`", " ,;"); }

std::string cell_text(std::string_view cell) {
  if (!cell.starts_with('\'')) return std::string(cell);
  std::string text;
  for (std::size_t i = 1; i < cell.size(); ++i) {
    if (cell[i] != '\\' || i + 1 == cell.size()) {
      text += cell[i];
    } else if (const auto known = escape_letters.find(cell[++i]); known != std::string_view::npos) {
      text += escaped_bytes[known];
    } else {
      const std::string_view digits = cell.substr(i + 1, 2);
      unsigned char byte = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16);
      text += static_cast<char>(byte);
      i += 2;
    }
  }
  return table_cell(text) == cell || table_word(text) == cell ? text : std::string(cell);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break = "\xC2\xA0";
  while (!text.empty()) {
    if (text.front() == ' ' || text.front() == '\t') {
      text.remove_prefix(1);
    } else if (text.back() == ' ' || text.back() == '\t') {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break)) {
      text.remove_prefix(no_break.size());
    } else if (text.ends_with(no_break)) {
      text.remove_suffix(no_break.size());
    } else {
      break;
    }
  }
  return text;
}

}  // namespace earmark::lists
