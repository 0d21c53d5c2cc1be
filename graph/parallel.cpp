#include "graph/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "graph/cpu_quota.hpp"

namespace earmark::graph {

void with_threads(int threads, const std::function<void()>& work) {
  if (threads == 0) {
    const int cores = tbb::info::default_concurrency();
    threads = std::min(cores, cpu_quota().value_or(cores));
  }
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(work);
}

std::size_t thread_count() { return tbb::this_task_arena::max_concurrency(); }

void for_each_block(std::size_t count, std::size_t block_size,
                    const std::function<void(std::size_t, std::size_t)>& body) {
  if (count <= block_size) {
    if (count > 0) body(0, count);
    return;
  }
  const auto run_block = [&](std::size_t block) {
    body(block * block_size, std::min(count, (block + 1) * block_size));
  };
  tbb::this_task_arena::isolate(
      [&] { for_each_job((count + block_size - 1) / block_size, run_block); });
}

void for_each_job(std::size_t count, const std::function<void(std::size_t)>& job) {
  // An isolated context keeps a cancellation elsewhere from leaving jobs undone in silence.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::parallel_for(std::size_t{0}, count, job, tbb::simple_partitioner(), context);
}

}  // namespace earmark::graph
