#include "nodes/numeric/parallel.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

namespace earmark::numeric {
namespace {

/// Only a hint: a kernel before Linux 5.14 turns it down, and maps each page when it is written.
void map_pages(float* first, std::size_t count) {
  static const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  graph::for_each_block(count, floats_per_block, [&](std::size_t begin, std::size_t end) {
    void* start = first + begin;
    std::size_t bytes = (end - begin) * sizeof(float);
    if (std::align(page, page, start, bytes)) {
      madvise(start, bytes / page * page, MADV_POPULATE_WRITE);
    }
  });
}

}  // namespace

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
