#include "apps/search/scan/watcher.hpp"

#include <doctest/doctest.h>

#include "tests/support/scratch.hpp"

namespace earmark::scan {

TEST_CASE("a file is due once it has stopped changing, and again after it grows") {
  using namespace std::chrono_literals;
  const testing::Scratch folder;
  const std::string call = folder.write("day/call.wav", "1");
  const std::string own = folder.write("hits.tsv", "1");
  Watcher watcher({folder.path()}, 3s, [&](const std::string& path) { return path == own; });
  const Watcher::Clock::time_point start;
  CHECK_FALSE(watcher.poll(start));
  folder.write("day/call.wav", "12");
  CHECK_FALSE(watcher.poll(start + 4s));
  CHECK_FALSE(watcher.take(call));
  CHECK(watcher.poll(start + 7s));
  CHECK(watcher.take(folder / "day"));
  CHECK(watcher.take(call));
  CHECK_FALSE(watcher.take(own));
  CHECK_FALSE(watcher.poll(start + 20s));

  folder.write("day/call.wav", "123");
  CHECK_FALSE(watcher.poll(start + 21s));
  CHECK(watcher.poll(start + 24s));
  folder.write("day/call.wav", "1234");
  CHECK_FALSE(watcher.take(call));
}

TEST_CASE("a file that failed is due again, after ever longer waits") {
  using namespace std::chrono_literals;
  const testing::Scratch folder;
  const std::string archive = folder.write("calls.tar", "1");
  Watcher watcher({folder.path()}, 0s, [](const std::string&) { return false; });
  Watcher::Clock::time_point now;
  REQUIRE(watcher.poll(now));
  for (const auto wait : {1s, 2s, 4s}) {
    CHECK(watcher.take(archive));
    for (const char* member : {"/a.wav", "/b.wav"}) watcher.retry(archive + member, now);
    CHECK_FALSE(watcher.poll(now + wait - 1ms));
    CHECK(watcher.poll(now += wait));
  }
  CHECK(watcher.take(archive));
  CHECK_FALSE(watcher.poll(now + 9h));
}

}  // namespace earmark::scan
