#include "nodes/export/keys.hpp"

#include <algorithm>
#include <filesystem>

#include "nodes/audio/source.hpp"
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

std::string plain_word(std::string_view name) {
  std::string word;
  while (!name.empty()) {
    const std::size_t length = separator_length(name);
    word += length > 0 ? '_' : name.front();
    name.remove_prefix(length > 0 ? length : 1);
  }
  return lists::as_utf8(word, "%");
}

std::string key_from_name(std::string_view name) {
  std::string key;
  const auto stem = std::filesystem::path(name).relative_path().replace_extension();
  for (const auto& part : stem) {
    if (!key.empty()) key += '/';
    const bool is_dots = part.native().find_first_not_of('.') == std::string::npos;
    key += is_dots ? "_" : plain_word(part.native());
  }
  return key.empty() ? "_" : key;
}

const std::string& Keys::claim(const std::string& wanted, const std::string& owner) {
  const auto [entry, is_new] = by_owner_.try_emplace(owner, wanted);
  std::string& key = entry->second;
  while (is_new && !claims_.try_emplace(key, 1).second) {
    key = wanted + "_" + std::to_string(++claims_[wanted]);
  }
  return key;
}

RecordingKeys::RecordingKeys(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::string root = audio::source_of(argument).path;
    positions_.try_emplace(root.substr(0, root.find_last_not_of('/') + 1), positions_.size());
  }
}

const std::string& RecordingKeys::of(const std::string& path) {
  // The first argument that holds it is the one whose walk meets it first.
  std::pair<std::size_t, std::size_t> first{positions_.size(), path.size()};
  for (std::size_t end = 0; end <= path.size(); ++end) {
    if (end < path.size() && path[end] != '/') continue;
    const auto root = positions_.find(path.substr(0, end));
    if (root != positions_.end()) first = std::min(first, {root->second, end});
  }
  return keys_.claim(key_from_name(audio::name_below(path.substr(0, first.second), path)), path);
}

}  // namespace earmark::exports
