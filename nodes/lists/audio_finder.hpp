#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace earmark::lists {

struct FoundAudio {
  std::string path;          ///< Absolute. With a fault, where the file was expected.
  std::string fault;         ///< Why there is no one file to read; empty when there is.
  std::optional<int> track;  ///< From 0, when the name ends in one.
};

/// Turns the names in lists into files. Each folder is listed once.
class AudioFinder {
 public:
  /// A bare name that is in no other place is also looked for at any depth below `audio_dir`,
  /// which may be empty.
  explicit AudioFinder(std::filesystem::path audio_dir) : audio_dir_(std::move(audio_dir)) {}

  /// Looks in the audio folder, then in each of `bases`. The name may lack its extension or have
  /// another, use backslashes, or differ in letter case, as long as one file fits.
  FoundAudio find(const std::string& name, const std::vector<std::filesystem::path>& bases);

 private:
  /// Paths, by their file's name in lower case and without an audio extension.
  using Listing = std::unordered_map<std::string, std::vector<std::string>>;

  std::optional<FoundAudio> find_listed(const std::string& name,
                                        const std::vector<std::filesystem::path>& places);
  const Listing& listing_of(const std::filesystem::path& folder);
  const Listing& whole_tree();

  std::filesystem::path audio_dir_;
  std::unordered_map<std::string, Listing> listings_;
  Listing tree_;
  bool has_tree_ = false;
};

}  // namespace earmark::lists
