#include "nodes/lists/audio_finder.hpp"

#include <algorithm>
#include <optional>

#include "nodes/audio/source.hpp"
#include "nodes/lists/fields.hpp"

namespace earmark::lists {
namespace {

namespace fs = std::filesystem;

std::string listing_key(std::string_view file_name) {
  return lower_case(without_audio_extension(file_name));
}

template <class Iterator>
void list_files(const fs::path& folder, auto& listing) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  for (Iterator entry(real, fs::directory_options::skip_permission_denied, error);
       !error && entry != Iterator(); entry.increment(error)) {
    std::error_code unreadable;
    if (entry->is_directory(unreadable)) continue;
    listing[listing_key(entry->path().filename().native())].push_back(entry->path());
  }
}

/// The exact name wins, then the name with an extension added, then either in another case.
std::optional<FoundAudio> pick_file(const auto& listing, const std::string& wanted) {
  const auto alike = listing.find(listing_key(wanted));
  if (alike == listing.end()) return std::nullopt;
  for (const int looseness : {0, 1, 2, 3}) {
    std::vector<std::string> fitting;
    for (const std::string& path : alike->second) {
      std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
      if (looseness % 2 == 1) name = without_audio_extension(name);
      if (looseness < 2 ? name == wanted : lower_case(name) == lower_case(wanted)) {
        fitting.push_back(path);
      }
    }
    if (fitting.empty()) continue;
    std::ranges::sort(fitting);
    if (fitting.size() == 1) return FoundAudio{fitting[0]};
    return FoundAudio{fs::path(fitting[0]).replace_filename(wanted),
                      fmt::format("could be {} or {}; list it with its folder and extension",
                                  fitting[0], fitting[1])};
  }
  return std::nullopt;
}

}  // namespace

const AudioFinder::Listing& AudioFinder::listing_of(const fs::path& folder) {
  const auto [entry, is_new] = listings_.try_emplace(folder.native());
  if (is_new) list_files<fs::directory_iterator>(folder.empty() ? "." : folder, entry->second);
  return entry->second;
}

const AudioFinder::Listing& AudioFinder::whole_tree() {
  if (!has_tree_) list_files<fs::recursive_directory_iterator>(audio_dir_, tree_);
  has_tree_ = true;
  return tree_;
}

std::optional<FoundAudio> AudioFinder::find_listed(const std::string& name,
                                                   const std::vector<fs::path>& places) {
  std::string portable = name;
  std::ranges::replace(portable, '\\', '/');
  for (const fs::path& base : places) {
    for (const std::string& spelling : {name, portable}) {
      const fs::path path = base / spelling;
      if (auto found = pick_file(listing_of(path.parent_path()), path.filename())) return *found;
    }
  }
  if (audio_dir_.empty() || portable.find('/') != std::string::npos) return std::nullopt;
  return pick_file(whole_tree(), name);
}

FoundAudio AudioFinder::find(const std::string& name, const std::vector<fs::path>& bases) {
  std::vector<fs::path> places = bases;
  if (!audio_dir_.empty()) places.insert(places.begin(), audio_dir_);
  if (auto found = find_listed(name, places)) return *found;
  if (const auto track = audio::track_named_by(name)) {
    if (auto found = find_listed(name.substr(0, name.rfind('/')), places)) {
      found->track = track;
      return *found;
    }
  }
  if (const auto entry = audio::ark_entry_named_by(name)) {
    FoundAudio found = find(entry->path, bases);
    found.path += name.substr(entry->path.size());
    return found;
  }
  // A folder may let its files be opened without letting itself be listed.
  const fs::path expected = fs::absolute(places.front() / name);
  std::error_code error;
  if (fs::is_regular_file(expected, error)) return {expected};
  // Corpora are converted to other forms, and keep their lists.
  if (const std::string stem(without_audio_extension(name)); stem != name) {
    if (auto found = find_listed(stem, places)) return *found;
  }
  const bool is_absent = !error || error == std::errc::no_such_file_or_directory;
  if (!is_absent) return {expected, error.message()};
  return {expected, fs::path(name).is_absolute()
                        ? "no such audio file"
                        : "no such audio file; paths are relative to the list or to --audio"};
}

}  // namespace earmark::lists
