#include "apps/search/speakers/origin.hpp"

#include <algorithm>
#include <cmath>

#include "nodes/audio/source.hpp"

namespace earmark::speakers {

Locator::Locator(std::span<const std::string> arguments) {
  for (const std::string& argument : arguments) {
    const std::string path = audio::source_of(argument).path;
    std::error_code absent;
    if (path == "-" || path == "/dev/stdin" || std::filesystem::is_fifo(path, absent)) {
      pipes_.push_back(path + '/');
    }
  }
}

std::string Locator::operator()(const std::string& path) const {
  const auto holds = [&](const std::string& pipe) { return (path + '/').starts_with(pipe); };
  return std::ranges::any_of(pipes_, holds) ? "" : (folder_ / path).lexically_normal().string();
}

}  // namespace earmark::speakers
