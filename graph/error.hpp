#pragma once

#include <fmt/core.h>

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "graph/failure.hpp"

namespace earmark::graph {

template <class Error = std::runtime_error, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

/// The way out of a wrong name: "did you mean 'x'?", or the known names when none is close.
std::string suggest(std::string_view wrong, std::span<const std::string> known);

/// "item: message", unless the message already starts with the item.
std::string about(std::string_view item, std::string_view message);

/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view one, std::string_view many = "");

std::string join(std::span<const std::string> words, std::string_view separator = ", ");

}  // namespace earmark::graph
