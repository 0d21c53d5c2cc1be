#include "nodes/audio/source.hpp"

#include <sys/stat.h>

#include <filesystem>

namespace earmark::audio {

std::string outermost_file(const std::string& path) {
  std::error_code absent;
  std::size_t end = path.find('/', 1);
  while (end < path.size() && std::filesystem::is_directory(path.substr(0, end), absent)) {
    end = path.find('/', end + 1);
  }
  return path.substr(0, end);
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
