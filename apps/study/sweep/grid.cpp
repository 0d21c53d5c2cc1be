#include "apps/study/sweep/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "nodes/lists/table_cell.hpp"

namespace earmark::study {
namespace {

std::vector<std::string> values_in(std::string_view text) {
  std::vector<std::string> values(1);
  int depth = 0;
  char quote = 0;
  for (const char letter : text) {
    if (quote != 0) {
      if (letter == quote) quote = 0;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == '[' || letter == ']') {
      depth += letter == '[' ? 1 : -1;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    }
    values.back() += letter;
  }
  for (std::string& value : values) value = std::string(lists::trimmed(value));
  return values;
}

}  // namespace

std::vector<std::string> Grid::overrides(std::size_t point) const {
  std::vector<std::string> texts = points.at(point);
  for (std::size_t i = 0; i < texts.size(); ++i) texts[i].insert(0, options[i] + "=");
  return texts;
}

Grid grid_of(std::span<const std::string> axes) {
  Grid grid;
  grid.points.emplace_back();
  for (const std::string& axis : axes) {
    const std::size_t equals = axis.find('=');
    const std::string option = axis.substr(0, equals);
    if (equals == std::string::npos || option.find('.') == std::string::npos) {
      throw std::runtime_error(fmt::format("cannot vary '{}'; expected NODE.OPTION=A,B,C", axis));
    }
    if (std::ranges::count(grid.options, option) > 0) {
      throw std::runtime_error(
          fmt::format("{} is varied twice; list all its values at once", option));
    }
    const std::vector<std::string> values = values_in(axis.substr(equals + 1));
    if (grid.points.size() * values.size() > max_grid_points) {
      throw std::runtime_error(fmt::format("with {} there are more than {} combinations; vary less",
                                           option, max_grid_points));
    }
    std::vector<std::vector<std::string>> points;
    for (const auto& point : grid.points) {
      for (const std::string& value : values) points.emplace_back(point).push_back(value);
    }
    grid.options.push_back(option);
    grid.points = std::move(points);
  }
  return grid;
}

}  // namespace earmark::study
