#include "nodes/numeric/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace earmark::numeric {
namespace {

/// Only a hint: a kernel before Linux 5.14 turns it down, and maps each page when it is written.
void map_pages(float* first, std::size_t count) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  for_each_block(count, floats_per_block, [&](std::size_t begin, std::size_t end) {
    void* start = first + begin;
    std::size_t bytes = (end - begin) * sizeof(float);
    if (std::align(page, page, start, bytes)) {
      madvise(start, bytes / page * page, MADV_POPULATE_WRITE);
    }
  });
}

}  // namespace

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

std::size_t core_count() { return tbb::this_task_arena::max_concurrency(); }

void make_room(std::vector<float>& values, std::size_t size, std::size_t capacity) {
  if (size <= values.size()) return;
  if (size <= values.capacity())
    return map_pages(values.data() + values.size(), size - values.size());
  std::vector<float> larger;
  larger.reserve(std::max(size, capacity));
  map_pages(larger.data(), size);
  larger.assign(values.begin(), values.end());
  values.swap(larger);
}

}  // namespace earmark::numeric
