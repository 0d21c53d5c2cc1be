#include "graph/error.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace earmark::graph {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view wrong, std::span<const std::string> known) {
  if (known.empty()) return "there are none";
  const auto distance = [&](const std::string& name) { return edit_distance(wrong, name); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= std::max<std::size_t>(2, wrong.size() / 3)) {
    return fmt::format("did you mean '{}'?", nearest);
  }
  return "choose from " + join(known);
}

std::string about(std::string_view item, std::string_view message) {
  return message.starts_with(item) ? std::string(message) : fmt::format("{}: {}", item, message);
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  if (count == 1) return fmt::format("1 {}", one);
  return many.empty() ? fmt::format("{} {}s", count, one) : fmt::format("{} {}", count, many);
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

}  // namespace earmark::graph
