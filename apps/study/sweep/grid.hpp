#pragma once

#include <span>
#include <string>
#include <vector>

namespace earmark::study {

inline constexpr std::size_t max_grid_points = 10'000;

/// Every combination of some options' values. The last option changes fastest.
struct Grid {
  std::vector<std::string> options;
  std::vector<std::vector<std::string>> points;  ///< Each has a value for every option.

  /// As `NODE.OPTION=VALUE`.
  std::vector<std::string> overrides(std::size_t point) const;
};

/// Each axis reads `NODE.OPTION=A,B,C`. A comma within brackets or quotes belongs to its value.
/// Without axes there is one point.
Grid grid_of(std::span<const std::string> axes);

}  // namespace earmark::study
