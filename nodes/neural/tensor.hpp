#pragma once

#include <cstdint>
#include <vector>

namespace earmark::neural {

using Shape = std::vector<std::int64_t>;

/// In a network's input shape, a dimension whose length may differ from call to call.
inline constexpr std::int64_t any_length = -1;

/// Row-major.
struct Tensor {
  Shape shape;
  std::vector<float> values;
};

/// `fastest` is bfloat16 on a CPU that has it, and otherwise the same as `exact`, which is float32.
enum class Precision { fastest, exact };

}  // namespace earmark::neural
