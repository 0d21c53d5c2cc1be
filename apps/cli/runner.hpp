#pragma once

#include <functional>
#include <optional>
#include <span>

#include "apps/cli/command.hpp"
#include "apps/cli/console.hpp"
#include "graph/resources.hpp"
#include "graph/system.hpp"
#include "graph/timeline.hpp"

namespace earmark::cli {

/// `own`, then --set, --threads, --memory, --work, --trace and --quiet.
std::vector<Option> with_run_options(std::vector<Option> own);

Option system_option();

/// What the run options give to a command that runs a pipeline.
class Runner : public Console {
 public:
  explicit Runner(const Arguments& arguments);

  const Arguments& arguments() const { return arguments_; }
  const graph::Resources& resources() const { return resources_; }
  /// Null without --work.
  graph::WorkFolder* work() { return work_ ? &*work_ : nullptr; }

  /// --system, or the starter system, with --set applied.
  graph::System system() const;

  /// With --work, gives the segments the identities by which the work folder knows them.
  void identify(std::span<graph::Segment> segments) const;

  /// Calls `command` on --threads threads, then writes --trace.
  ExitStatus run(const std::function<ExitStatus(Runner&)>& command);

  bool wants_spans() const override { return timeline_.has_value(); }
  void span(std::string_view node, Clock::time_point begin, Clock::time_point end) override {
    timeline_->add(node, begin, end);
  }

 private:
  const Arguments& arguments_;
  std::optional<graph::WorkFolder> work_;
  std::optional<graph::Timeline> timeline_;
  graph::Resources resources_;
};

/// A Command's `run`, for a command that takes the run options.
template <ExitStatus (*command)(Runner&)>
ExitStatus with_runner(const Arguments& arguments) {
  return Runner(arguments).run(command);
}

}  // namespace earmark::cli
