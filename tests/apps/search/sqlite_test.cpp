#include "apps/search/speakers/sqlite.hpp"

#include <doctest/doctest.h>
#include <sqlite3.h>
#include <sys/mman.h>

#include <cerrno>

#include "tests/support/scratch.hpp"

namespace earmark::speakers {

TEST_CASE("a file system without locks is not taken for a full disk") {
  const testing::Scratch folder;
  Connection connection(folder.write("a.db", ""));
  sqlite3_vfs* files = sqlite3_vfs_find(nullptr);
  int (*const without_locks)(int, int, void*) = [](int, int, void*) {
    errno = ENOSYS;
    return -1;
  };
  REQUIRE(files->xSetSystemCall(files, "fcntl",
                                reinterpret_cast<sqlite3_syscall_ptr>(without_locks)) == SQLITE_OK);
  const std::string error = testing::error_of([&] { connection.run("CREATE TABLE a(b)"); });
  files->xSetSystemCall(files, "fcntl", nullptr);
  CHECK_HAS(error, "a.db: cannot be locked");
}

TEST_CASE("a system over SQLite's limit is refused as such") {
  const testing::Scratch folder;
  Connection connection(folder.write("a.db", ""));
  constexpr std::size_t size = 3UL << 30;
  void* untouched = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(untouched != MAP_FAILED);
  const Bytes system{{static_cast<const char*>(untouched), size}};
  CHECK_HAS(testing::error_of([&] { connection.run("SELECT ?", system); }), "use a smaller system");
  munmap(untouched, size);
}

}  // namespace earmark::speakers
