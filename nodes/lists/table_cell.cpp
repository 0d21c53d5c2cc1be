#include "nodes/lists/table_cell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "nodes/lists/utf8.hpp"

namespace earmark::lists {
namespace {

constexpr std::string_view escaped_bytes = "\\\t\n\r";
constexpr std::string_view escape_letters = "\\tnr";

bool is_control(char byte) { return static_cast<unsigned char>(byte) < 0x20 || byte == 0x7f; }

bool is_awkward(char byte, std::string_view separators) {
  return is_control(byte) || std::ranges::find(separators, byte) != separators.end();
}

std::string escaped_cell(std::string_view text, std::string_view separators) {
  const bool is_padded = trimmed(text).size() != text.size();
  std::string cell = "'";
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (const auto known = escaped_bytes.find(text[i]); known != std::string_view::npos) {
      cell += {'\\', escape_letters[known]};
    } else if (is_awkward(text[i], separators) || (is_padded && i + 1 == text.size())) {
      cell += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[i]));
    } else {
      cell += text[i];
    }
  }
  return as_utf8(cell);
}

std::string escape_if_needed(std::string_view text, std::string_view bad_starts,
                             std::string_view separators) {
  const bool is_plain =
      text.empty() ||
      (bad_starts.find(text.front()) == std::string_view::npos &&
       trimmed(text).size() == text.size() && is_utf8(text) &&
       std::ranges::none_of(text, [&](char byte) { return is_awkward(byte, separators); }));
  return is_plain ? std::string(text) : escaped_cell(text, separators);
}

}  // namespace

std::string table_cell(std::string_view text) { return escape_if_needed(text, "=+-@'\"#`", ""); }

std::string table_word(std::string_view text) { return escape_if_needed(text, "'\"#`", " ,;"); }

std::string json_text(std::string_view text) {
  const bool looks_escaped = text.starts_with('\'') && text.find("\\x") != std::string_view::npos;
  return is_utf8(text) && !looks_escaped ? std::string(text) : escaped_cell(text, "");
}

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
