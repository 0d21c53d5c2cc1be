#include "nodes/vectors/packed_rows.hpp"

#include <algorithm>
#include <cmath>

namespace earmark::vectors {

PackedRows::PackedRows(const numeric::Matrix& rows)
    : PackedRows(rows.rows(), rows.columns(), [&](std::size_t r) {
        return std::vector<float>(rows.row(r).begin(), rows.row(r).end());
      }) {}

PackedRows::PackedRows(std::size_t rows, std::size_t columns,
                       const std::function<std::vector<float>(std::size_t)>& row_at)
    : columns_(columns), levels_(rows * columns) {
  // Adding this rounds to the nearest whole number, in a loop that is vectorised.
  constexpr float rounder = 0x1.8p23F;
  for (std::size_t r = 0; r < rows; ++r) {
    const std::vector<float> values = row_at(r);
    expect_length(values.size(), columns);
    float largest = 1e-20F;
    for (const float value : values) largest = std::max(largest, std::abs(value));
    const float step = steps_.emplace_back(largest / 127);
    std::ranges::transform(values, levels_.data() + r * columns, [step](float value) {
      return static_cast<std::int8_t>(value / step + rounder - rounder);
    });
  }
}

void PackedRows::loaded() const {
  if (levels_.size() != steps_.size() * columns_) {
    throw std::runtime_error("a packed matrix does not have the size it states");
  }
}

std::vector<float> PackedRows::row(std::size_t r) const {
  const float step = steps_.at(r);
  std::vector<float> values(columns_);
  std::ranges::transform(std::span(levels_).subspan(r * columns_, columns_), values.begin(),
                         [step](std::int8_t level) { return step * level; });
  return values;
}

void PackedRows::expect_length(std::size_t length, std::size_t wanted) {
  if (length != wanted) throw std::runtime_error("a vector does not fit a packed matrix");
}

}  // namespace earmark::vectors
