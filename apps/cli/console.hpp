#pragma once

#include <atomic>
#include <mutex>
#include <string>

#include "graph/observer.hpp"

namespace earmark::cli {

/// Messages and progress on standard error: a bar on a terminal, otherwise a line now and then.
/// Quiet leaves only the failures.
class Console : public graph::Observer {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() override;

  /// A total of 0 is unknown.
  void progress(std::string_view task, std::size_t done, std::size_t total) override;
  void note(std::string_view message) override;
  void failure(std::string_view item, std::string_view cause) override;

  /// Printed even when quiet.
  void warn(std::string_view message);
  /// Takes the bar away, so that standard output can use the terminal.
  void clear_bar();

  std::size_t failure_count() const { return failures_; }

 private:
  void erase_bar();

  bool quiet_;
  bool on_terminal_;
  std::atomic<std::size_t> failures_ = 0;
  std::mutex mutex_;
  bool bar_shown_ = false;
  std::string task_;
  std::size_t done_at_start_ = 0;
  Clock::time_point task_start_;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace earmark::cli
