#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace earmark::numeric {

/// Calls `body(begin, end)` on blocks of [0, count), on whichever cores are idle. Blocks depend on
/// `block_size` alone, never on the number of threads. Safe inside a node; rethrows body's error.
void for_each_block(std::size_t count, std::size_t block_size,
                    const std::function<void(std::size_t, std::size_t)>& body);

/// Calls `job(i)` for each i in [0, count). Unlike for_each_block(), a caller that waits helps with
/// any work, the jobs' own blocks included, so it must hold no lock.
void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job);

/// A block for a pass that does little with each value: 4 MiB.
inline constexpr std::size_t floats_per_block = std::size_t{1} << 20;

/// How many threads for_each_block() may use.
std::size_t core_count();

/// Makes it cheap to append until `values` holds `size`, by having idle cores fetch the fresh
/// memory. If the values must move for that, they get `capacity`.
void make_room(std::vector<float>& values, std::size_t size, std::size_t capacity);

}  // namespace earmark::numeric
