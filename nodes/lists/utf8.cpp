#include "nodes/lists/utf8.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

namespace earmark::lists {

std::size_t valid_utf8_bytes(std::string_view text) {
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto first = static_cast<std::uint8_t>(text[at]);
    if (first < 0x80) continue;
    const std::size_t length = std::countl_one(first);
    if (length < 2 || length > 4 || at + length > text.size()) return at;
    char32_t code = first & (0x7F >> length);
    for (const char next : text.substr(at + 1, length - 1)) {
      if ((next & 0xC0) != 0x80) return at;
      code = code << 6 | (next & 0x3F);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    if (code < least_of_length.at(length) || code > 0x10FFFF || is_surrogate) return at;
    at += length - 1;
  }
  return text.size();
}

std::string as_utf8(std::string_view text, std::string_view prefix) {
  std::string valid;
  for (;;) {
    const std::size_t length = valid_utf8_bytes(text);
    valid += text.substr(0, length);
    if (length == text.size()) return valid;
    valid += fmt::format("{}{:02x}", prefix, static_cast<std::uint8_t>(text[length]));
    text.remove_prefix(length + 1);
  }
}

}  // namespace earmark::lists
