#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace earmark::lists {

/// Distinct names, numbered in order of first appearance.
class Names {
 public:
  std::uint32_t add(std::string_view name);
  std::optional<std::uint32_t> find(std::string_view name) const;

  const std::string& operator[](std::size_t number) const { return names_[number]; }
  std::size_t size() const { return names_.size(); }

 private:
  std::size_t slot_of(std::string_view name) const;

  std::vector<std::string> names_;
  /// Open addressing, at most half full: a name's number plus one, or 0.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16);
};

/// For each of `from`, the same name in `to`. Where that leaves no doubt, the two may differ in
/// letter case or an audio extension, or one may lack the other's folders.
std::vector<std::optional<std::uint32_t>> match_names(const Names& from, const Names& to);

}  // namespace earmark::lists
