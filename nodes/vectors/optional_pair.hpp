#pragma once

#include <cstdint>
#include <optional>

namespace earmark::vectors {

/// Stores two optional members behind one byte, with a bit for each. Without the second, the bytes
/// are those of the first alone, so a stored type can gain a member and still read its old files.
template <class First, class Second>
struct OptionalPair {
  std::optional<First>& first;
  std::optional<Second>& second;

  void fields(auto& visit) {
    auto present = static_cast<std::uint8_t>((first ? 1 : 0) | (second ? 2 : 0));
    visit(present);
    if ((present & 1) != 0) visit(first ? *first : first.emplace());
    if ((present & 2) != 0) visit(second ? *second : second.emplace());
  }
};

}  // namespace earmark::vectors
