#include "nodes/audio/source.hpp"

#include <sys/stat.h>

#include <filesystem>

namespace earmark::audio {

std::string outermost_file(const std::string& path) {
  std::filesystem::path outer;
  std::error_code absent;
  for (const auto& part : std::filesystem::path(path)) {
    if (!is_directory(outer /= part, absent)) break;
  }
  return outer;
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
