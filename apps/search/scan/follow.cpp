#include "apps/search/scan/follow.hpp"

#include <thread>

#include "apps/search/scan/watcher.hpp"

namespace earmark::scan {

void follow(const std::vector<std::string>& paths, std::chrono::duration<double> settle,
            speakers::Database& database, Scanner& scanner, Outputs& outputs,
            const std::function<bool()>& should_stop, graph::Observer& observer) {
  using namespace std::chrono_literals;
  using Clock = Watcher::Clock;
  Watcher watcher(paths, settle, [&](const std::string& path) {
    return outputs.owns(path) || scanner.owns(path);
  });
  outputs.save();
  observer.note("Following " + graph::join(paths) + "; Ctrl-C stops");
  // Changes when another process writes to the database, or a file goes.
  std::pair<std::optional<int>, std::size_t> saved_state;
  for (std::int64_t edition = database.edition(); !should_stop();) {
    const std::int64_t latest = database.edition();
    if (std::exchange(edition, latest) != latest) watcher.forget_taken();
    const Clock::time_point start = Clock::now();
    const bool any_due = watcher.poll(start);
    // Looking takes at most a tenth of the time, however many files there are.
    const Clock::time_point next =
        start + std::max<Clock::duration>(250ms, 10 * (Clock::now() - start));
    if (any_due) {
      scanner.run(paths, outputs.findings(),
                  [&](const std::string& path) { return watcher.take(path); });
    }
    const std::pair state{database.value<int>("PRAGMA data_version"), watcher.file_count()};
    if (std::exchange(saved_state, state) != state || any_due) {
      outputs.findings().refresh(database);
      outputs.save();
      for (const FileResult& result : outputs.findings().results()) {
        if (!result.failure.empty()) watcher.retry(result.path, Clock::now());
      }
    }
    while (Clock::now() < next && !should_stop()) std::this_thread::sleep_for(50ms);
  }
}

}  // namespace earmark::scan
