#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "graph/parallel.hpp"

namespace earmark::numeric {

/// A block for a pass that does little with each value: 4 MiB.
inline constexpr std::size_t floats_per_block = std::size_t{1} << 20;

/// Makes it cheap to append until `values` holds `size`, by having idle cores fetch the fresh
/// memory. If the values must move for that, they get `capacity`.
void make_room(std::vector<float>& values, std::size_t size, std::size_t capacity);

}  // namespace earmark::numeric
