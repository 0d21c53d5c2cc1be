#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "nodes/numeric/matrix.hpp"

namespace earmark::vectors {

/// A matrix that is stored in one byte a value. It is rounded when it is made, so a system scores
/// the same before it is saved and after.
class PackedRows {
 public:
  PackedRows() = default;
  explicit PackedRows(const numeric::Matrix& rows);
  /// Asks for one row at a time, so that the floats are never all held.
  PackedRows(std::size_t rows, std::size_t columns,
             const std::function<std::vector<float>(std::size_t)>& row_at);

  std::size_t rows() const { return steps_.size(); }
  std::vector<float> row(std::size_t r) const;

  /// The dot product of each row with `vector`, which is rounded to 16 bits for it.
  std::vector<float> multiply(std::span<const float> vector) const;
  /// Takes away each row, times its weight.
  void subtract_from(std::span<float> vector, std::vector<float> weights) const;

  void fields(auto& visit) { visit(columns_, steps_, levels_); }
  void loaded() const;

 private:
  static void expect_length(std::size_t length, std::size_t wanted);

  std::uint32_t columns_ = 0;
  std::vector<float> steps_;  ///< For each row.
  std::vector<std::int8_t> levels_;
};

}  // namespace earmark::vectors
