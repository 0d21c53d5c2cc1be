#include "apps/cli/allocation.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace earmark::cli {

void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

void return_large_blocks() { mallopt(M_MMAP_THRESHOLD, 4 << 20); }

}  // namespace earmark::cli

// A sanitizer brings its own operators, and Clang lacks these macros for telling that one is on.
#if !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/// A long recording's samples and features go in huge pages, where the kernel has them.
[[gnu::noinline]] void* operator new(std::size_t size) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  void* block = std::malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  if (void* start = block; size >= 2 * huge_page && std::align(huge_page, huge_page, start, size)) {
    madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, std::size_t) noexcept { std::free(block); }

#endif
