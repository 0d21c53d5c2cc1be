#pragma once

#include <cstddef>
#include <functional>

namespace earmark::graph {

/// Runs `work` and all its parallel parts on so many threads; 0 means one per core.
void with_threads(int threads, const std::function<void()>& work);

/// How many threads the caller's parallel work has.
std::size_t thread_count();

/// Calls `body(begin, end)` on blocks of [0, count), on whichever cores are idle. Blocks depend on
/// `block_size` alone, never on the number of threads. Safe inside a node; rethrows body's error.
void for_each_block(std::size_t count, std::size_t block_size,
                    const std::function<void(std::size_t, std::size_t)>& body);

/// Calls `job(i)` for each i in [0, count). Unlike for_each_block(), a caller that waits helps with
/// any work, the jobs' own blocks included, so it must hold no lock.
void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job);

}  // namespace earmark::graph
