#include "nodes/audio/source.hpp"

#include <sys/stat.h>

#include <charconv>
#include <filesystem>

namespace earmark::audio {
namespace {

constexpr std::string_view track_mark = "/track";

/// The digits that follow the last `mark` and end the path.
template <class Number>
std::optional<Number> number_after(std::string_view path, std::string_view mark) {
  const std::size_t at = path.rfind(mark);
  if (at == std::string_view::npos) return {};
  Number number = 0;
  const char* end = path.data() + path.size();
  const auto parsed = std::from_chars(path.data() + at + mark.size(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

}  // namespace

Source track_of(Source file, int track) {
  file.path += std::string(track_mark) + std::to_string(track + 1);
  file.track = track;
  return file;
}

std::optional<int> track_named_by(std::string_view path) {
  const int number = number_after<int>(path, track_mark).value_or(0);
  return number > 0 ? std::optional(number - 1) : std::nullopt;
}

std::string file_path_of(const Source& source) {
  return source.track ? source.path.substr(0, source.path.rfind('/')) : source.path;
}

std::optional<ArkEntry> ark_entry_named_by(std::string_view path) {
  const auto offset = number_after<std::uint64_t>(path, ".ark:");
  if (!offset) return {};
  return ArkEntry{std::string(path.substr(0, path.rfind(':'))), *offset};
}

std::string outermost_file(const std::string& path) {
  std::error_code absent;
  std::size_t end = path.find('/', 1);
  while (end < path.size() && std::filesystem::is_directory(path.substr(0, end), absent)) {
    end = path.find('/', end + 1);
  }
  return path.substr(0, end);
}

std::string name_below(const std::string& root, const std::string& path) {
  const std::size_t end = track_named_by(path) ? path.rfind('/') : path.size();
  const std::size_t start = path.find_first_not_of('/', root.size());
  if (start < end) return path.substr(start);
  if (path.compare(0, end, "-") == 0) return "stdin" + path.substr(end);
  return path.substr(path.rfind('/', end - 1) + 1);
}

Source source_of(const std::string& argument) {
  const std::size_t size = argument.size();
  if (size < 3 || argument[size - 2] != ':') return {argument};
  const int letter = argument.back() | ('a' - 'A');
  struct stat status {};
  if (letter < 'a' || letter > 'z' || lstat(argument.c_str(), &status) == 0) return {argument};
  return {argument.substr(0, size - 2), letter - 'a'};
}

}  // namespace earmark::audio
