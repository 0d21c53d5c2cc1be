#include "apps/cli/console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "graph/error.hpp"
#include "nodes/lists/utf8.hpp"

namespace earmark::cli {
namespace {

std::string clock_text(double seconds) {
  const auto whole = std::lround(seconds);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

/// A file's name must not be able to steer the terminal or to start a line of its own.
std::string printable(std::string_view message) {
  std::string text;
  for (const char letter : lists::as_utf8(message)) {
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
    text += is_control ? fmt::format("\\x{:02x}", int{letter}) : std::string(1, letter);
  }
  return text;
}

}  // namespace

Console::Console(bool quiet) : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { erase_bar(); }

void Console::progress(std::string_view task, std::size_t done, std::size_t total) {
  using namespace std::chrono_literals;
  if (quiet_) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  const Clock::time_point now = Clock::now();
  if (task != task_ || done < done_at_start_) {
    task_ = task;
    task_start_ = now;
    done_at_start_ = done;
  }
  if (now - last_shown_ < (on_terminal_ ? 200ms : 10s) || done == done_at_start_) return;
  last_shown_ = now;

  const double rate = static_cast<double>(done - done_at_start_) /
                      std::chrono::duration<double>(now - task_start_).count();
  std::string line = fmt::format("{}: {}, {:.1f}/s", task, done, rate);
  if (total >= done) {
    constexpr std::size_t width = 20;
    const std::string bar = fmt::format("[{:<{}}] ", std::string(width * done / total, '#'), width);
    line = fmt::format("{}: {}{}/{}, {:.1f}/s, {} left", task, on_terminal_ ? bar : "", done, total,
                       rate, clock_text(static_cast<double>(total - done) / rate));
  }
  bar_shown_ = on_terminal_;
  std::fputs((on_terminal_ ? "\r" + line.substr(0, 79) + "\x1b[K" : line + "\n").c_str(), stderr);
}

void Console::note(std::string_view message) {
  if (!quiet_) warn(message);
}

void Console::failure(std::string_view item, std::string_view cause) {
  ++failures_;
  warn("failed: " + graph::about(item, cause));
}

void Console::warn(std::string_view message) {
  const std::lock_guard lock(mutex_);
  erase_bar();
  std::fputs((printable(message) + "\n").c_str(), stderr);
}

void Console::clear_bar() {
  const std::lock_guard lock(mutex_);
  erase_bar();
}

void Console::erase_bar() {
  if (bar_shown_) std::fputs("\r\x1b[K", stderr);
  bar_shown_ = false;
}

}  // namespace earmark::cli
