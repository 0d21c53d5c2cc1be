#include "nodes/numeric/matrix.hpp"

#include <algorithm>

#include "nodes/numeric/parallel.hpp"

namespace earmark::numeric {

Matrix::Matrix(std::size_t rows, std::size_t columns)
    : rows_(rows), columns_(columns), values_(rows * columns) {
  graph::for_each_block(values_.size(), floats_per_block, [&](std::size_t begin, std::size_t end) {
    std::fill(values_.data() + begin, values_.data() + end, 0.0F);
  });
}

Matrix::Matrix(const Matrix& other)
    : rows_(other.rows_), columns_(other.columns_), values_(other.values_.size()) {
  graph::for_each_block(values_.size(), floats_per_block, [&](std::size_t begin, std::size_t end) {
    std::copy_n(other.values_.data() + begin, end - begin, values_.data() + begin);
  });
}

}  // namespace earmark::numeric
