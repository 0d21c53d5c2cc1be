#include "nodes/lists/names.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "nodes/lists/fields.hpp"

namespace earmark::lists {
namespace {

constexpr const char* folder_marks = "/\\";

std::string loose_name(std::string_view name, bool keep_folders) {
  if (!keep_folders) name.remove_prefix(name.find_last_of(folder_marks) + 1);
  const Side side = take_side(name);
  std::string loose = lower_case(without_audio_extension(name));
  if (side != Side::unnamed) (loose += ':') += name_of(side);
  std::ranges::replace(loose, '\\', '/');
  return loose;
}

bool has_folder(const std::string& name) {
  return name.find_first_of(folder_marks) != std::string::npos;
}

}  // namespace

std::size_t Names::slot_of(std::string_view name) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(name) & mask;
  while (slots_[slot] != 0 && names_[slots_[slot] - 1] != name) slot = (slot + 1) & mask;
  return slot;
}

std::optional<std::uint32_t> Names::find(std::string_view name) const {
  const std::uint32_t held = slots_[slot_of(name)];
  return held == 0 ? std::nullopt : std::optional(held - 1);
}

std::uint32_t Names::add(std::string_view name) {
  if (const auto known = find(name)) return *known;
  if (2 * names_.size() >= slots_.size()) {
    slots_.assign(2 * slots_.size(), 0);
    for (std::uint32_t i = 0; i < names_.size(); ++i) slots_[slot_of(names_[i])] = i + 1;
  }
  names_.emplace_back(name);
  slots_[slot_of(name)] = names_.size();
  return names_.size() - 1;
}

std::vector<std::optional<std::uint32_t>> match_names(const Names& from, const Names& to) {
  std::vector<std::optional<std::uint32_t>> matches(from.size());
  for (std::size_t i = 0; i < from.size(); ++i) matches[i] = to.find(from[i]);
  for (const bool keep_folders : {true, false}) {
    if (std::ranges::find(matches, std::optional<std::uint32_t>()) == matches.end()) break;
    struct Holders {
      int count = 0;
      std::uint32_t last = 0;
    };
    std::unordered_map<std::string, std::array<Holders, 2>> alike;
    for (const int list : {0, 1}) {
      const Names& names = list == 0 ? from : to;
      for (std::uint32_t i = 0; i < names.size(); ++i) {
        Holders& holders = alike[loose_name(names[i], keep_folders)][list];
        holders = {holders.count + 1, i};
      }
    }
    for (const auto& entry : alike) {
      const auto& [ours, theirs] = entry.second;
      if (ours.count != 1 || theirs.count != 1) continue;
      if (keep_folders || !has_folder(from[ours.last]) || !has_folder(to[theirs.last])) {
        matches[ours.last] = theirs.last;
      }
    }
  }
  return matches;
}

}  // namespace earmark::lists
