#pragma once

#include <string>
#include <string_view>

namespace earmark::lists {

/// How many of the first bytes of `text` are valid UTF-8 (RFC 3629).
std::size_t valid_utf8_bytes(std::string_view text);

inline bool is_utf8(std::string_view text) { return valid_utf8_bytes(text) == text.size(); }

/// `text` with each byte that is not valid UTF-8 written as `prefix` and two hexadecimal digits.
std::string as_utf8(std::string_view text, std::string_view prefix = "\\x");

}  // namespace earmark::lists
