#pragma once

#include <span>
#include <vector>

#include "nodes/numeric/matrix.hpp"

// Vectorised arithmetic. The order of a sum depends only on its length and the instruction set,
// so each element of a product equals dot() of its two rows, bit for bit. Unequal sizes throw.
namespace earmark::numeric {

float dot(std::span<const float> a, std::span<const float> b);
/// Quicker for thousands of values. It sums in another order than dot() and the products below.
float long_dot(std::span<const float> a, std::span<const float> b);

/// The dot product of each row with `vector`.
std::vector<float> multiply(const Matrix& matrix, std::span<const float> vector);

/// a (m x k) times the transpose of b (n x k): m x n. Large products use idle cores.
Matrix multiply_transposed(const Matrix& a, const Matrix& b);

/// sum += factor * values
void add_scaled(std::span<float> sum, float factor, std::span<const float> values);

/// Relative error under 1e-5. Results are held to [2^-125, 2^115].
void exp_in_place(std::span<float> values);
/// For positive values.
void log_in_place(std::span<float> values);

/// Turns each column of logarithms into log-probabilities, and returns the log of what each
/// column summed to.
std::vector<float> normalise_log_columns(Matrix& logs);

}  // namespace earmark::numeric
