#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace earmark::exports {

/// A file's relative name as one word that is also a safe relative path: without its extension,
/// with `_` for spaces and control characters, `%e9` for a byte that is not UTF-8, and no part that
/// is empty or only dots.
std::string key_from_name(std::string_view name);

/// `name` as one word of an RTTM line, with `_` for spaces and control characters.
std::string plain_word(std::string_view name);

/// Gives each owner a key of its own.
class Keys {
 public:
  /// `wanted` if no other owner has it, and otherwise `wanted_2`, `wanted_3`... An owner who asks
  /// again gets the same key.
  const std::string& claim(const std::string& wanted, const std::string& owner);
  bool knows(const std::string& owner) const { return by_owner_.contains(owner); }

 private:
  std::unordered_map<std::string, std::string> by_owner_;
  std::unordered_map<std::string, int> claims_;
};

/// The keys that `run` gives the recordings of a walk through PATH arguments, for other commands'
/// RTTM files. They must be asked for in the walk's order, those of failed recordings too.
class RecordingKeys {
 public:
  explicit RecordingKeys(const std::vector<std::string>& arguments);

  const std::string& of(const std::string& path);

 private:
  std::unordered_map<std::string, std::size_t> positions_;  ///< Of the arguments, by their path.
  Keys keys_;
};

}  // namespace earmark::exports
