#include "nodes/export/keys.hpp"

#include <filesystem>

#include "nodes/lists/utf8.hpp"

namespace earmark::exports {
namespace {

/// The bytes of a leading character at which Kaldi or Python's split() would end a word, or 0.
std::size_t separator_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first <= ' ' || first == 0x7f || first == 0xff) return 1;
  for (const std::string_view space :
       {"\xc2\x85", "\u00a0", "\u1680", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"}) {
    if (text.starts_with(space)) return space.size();
  }
  return text.substr(0, 3) >= "\u2000" && text.substr(0, 3) <= "\u200a" && text.size() >= 3 ? 3 : 0;
}

}  // namespace

std::string key_from_name(std::string_view name) {
  std::string key;
  const auto stem = std::filesystem::path(name).relative_path().replace_extension();
  for (const auto& part : stem) {
    if (!key.empty()) key += '/';
    std::string_view rest = part.native();
    if (rest.find_first_not_of('.') == std::string_view::npos) rest = "_";
    while (!rest.empty()) {
      const std::size_t length = separator_length(rest);
      key += length > 0 ? '_' : rest.front();
      rest.remove_prefix(length > 0 ? length : 1);
    }
  }
  return key.empty() ? "_" : lists::as_utf8(key, "%");
}

const std::string& Keys::claim(const std::string& wanted, const std::string& owner) {
  const auto [entry, is_new] = by_owner_.try_emplace(owner, wanted);
  std::string& key = entry->second;
  while (is_new && !claims_.try_emplace(key, 1).second) {
    key = wanted + "_" + std::to_string(++claims_[wanted]);
  }
  return key;
}

}  // namespace earmark::exports
