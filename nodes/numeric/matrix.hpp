#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace earmark::numeric {

/// Leaves a vector's new elements unset.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class Other>
  struct rebind {  // NOLINT(readability-identifier-naming): the standard's name
    using other = UnsetAllocator<Other>;  // NOLINT(readability-identifier-naming)
  };
  void construct(T* element) { new (element) T; }
};

/// Row-major floats. Headers pass this round so that only files doing algebra compile Eigen.
/// Fresh memory costs more than most passes over it, so idle cores zero or copy a large one.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t rows, std::size_t columns);
  Matrix(const Matrix& other);
  Matrix(Matrix&&) = default;
  Matrix& operator=(const Matrix& other) { return *this = Matrix(other); }
  Matrix& operator=(Matrix&&) = default;
  ~Matrix() = default;

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }
  std::span<float> row(std::size_t r) { return {values_.data() + r * columns_, columns_}; }
  std::span<const float> row(std::size_t r) const {
    return {values_.data() + r * columns_, columns_};
  }
  float& operator()(std::size_t r, std::size_t c) { return values_[r * columns_ + c]; }
  float operator()(std::size_t r, std::size_t c) const { return values_[r * columns_ + c]; }

  bool operator==(const Matrix&) const = default;

  void fields(auto& visit) { visit(rows_, columns_, values_); }
  void loaded() const {
    std::size_t size = 0;
    if (__builtin_mul_overflow(rows_, columns_, &size) || size != values_.size()) {
      throw std::runtime_error("a matrix does not have the size it states");
    }
  }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::vector<float, UnsetAllocator<float>> values_;
};

}  // namespace earmark::numeric
