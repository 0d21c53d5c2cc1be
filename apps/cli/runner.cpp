#include "apps/cli/runner.hpp"

#include <charconv>
#include <cmath>

#include "graph/files.hpp"
#include "graph/flow.hpp"
#include "nodes/audio/identity.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

/// Such as 512M, 1.5G or 2GiB.
std::size_t memory_size(const std::string& text) {
  double count = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  std::string unit = end;
  for (char& letter : unit) letter = static_cast<char>(std::toupper(letter));
  for (std::size_t power = 0; power < 5; ++power) {
    const std::string prefix = power == 0 ? "" : std::string(1, "KMGT"[power - 1]);
    const double bytes = count * std::pow(1024.0, power);
    if ((unit == prefix || unit == prefix + "B" || unit == prefix + "IB") && bytes >= 0 &&
        bytes < 1e18) {
      return static_cast<std::size_t>(bytes);
    }
  }
  graph::fail("--memory is '{}'; expected a size such as 512M or 4G", text);
}

}  // namespace

std::vector<Option> with_run_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{.name = "set",
        .value_name = "NODE.OPTION=VALUE",
        .help = "override the pipeline file; may be repeated",
        .repeatable = true},
       {"threads", "N", "threads to use (default: one per core, within any CPU quota)"},
       {"memory", "SIZE", "memory for waiting segments and models; the rest goes to disk (1G)"},
       {"work", "DIR", "keep finished work here, to resume from and to reuse in later runs"},
       {"trace", "FILE", "write a timeline that Perfetto opens", Option::Role::output},
       {"quiet", "", "print only results and failures"}});
  return own;
}

Option system_option() {
  return {"system", "SYSTEM", "starter, neural or a trained system's file (default: starter)",
          Option::Role::input};
}

Runner::Runner(const Arguments& arguments)
    : Console(arguments.has("quiet")), arguments_(arguments) {
  resources_.observer = this;
  if (arguments.has("memory")) resources_.memory_bytes = memory_size(arguments.text("memory"));
  if (arguments.has("work")) {
    resources_.cache = &work_.emplace(arguments.text("work"), build_description(), *this);
  }
  if (arguments.has("trace")) timeline_.emplace(500'000);
}

graph::System Runner::system() const {
  if (arguments_.has("system") && arguments_.text("system").empty()) {
    graph::fail("--system is empty; leave it out to use the starter system");
  }
  return load_system(arguments_.text("system"), arguments_.all("set"));
}

void Runner::identify(std::span<graph::Segment> segments) const {
  if (work_) audio::identify(segments);
}

ExitStatus Runner::run(const std::function<ExitStatus(Runner&)>& command) {
  std::optional<graph::OutputFile> trace;
  if (timeline_) trace.emplace(arguments_.text("trace"));
  ExitStatus status{};
  graph::with_threads(static_cast<int>(arguments_.integer("threads", 0, 1, 1024)),
                      [&] { status = command(*this); });
  if (trace) {
    trace->write(timeline_->to_json());
    trace->commit();
  }
  return status;
}

}  // namespace earmark::cli
