#include "apps/cli/command.hpp"
#include "graph/error.hpp"

namespace earmark::cli {

// Each is defined in the file of its name.
// NOLINTBEGIN(readability-redundant-declaration): a unity build may have met that file already.
Command enroll_command();
Command verify_command();
Command scan_command();
Command diarize_command();
Command speakers_command();
Command models_command();
Command train_command();
Command calibrate_command();
Command score_command();
Command eval_command();
Command sweep_command();
Command simulate_command();
Command run_command();
Command pipeline_command();
Command bench_command();
Command submit_command();
Command merge_command();
Command manual_command();
// NOLINTEND(readability-redundant-declaration)

std::vector<Command> commands() {
  std::vector<Command> all;
  all.push_back(enroll_command());
  all.push_back(verify_command());
  all.push_back(scan_command());
  all.push_back(diarize_command());
  all.push_back(speakers_command());
  all.push_back(models_command());
  all.push_back(train_command());
  all.push_back(calibrate_command());
  all.push_back(score_command());
  all.push_back(eval_command());
  all.push_back(sweep_command());
  all.push_back(simulate_command());
  all.push_back(run_command());
  all.push_back(pipeline_command());
  all.push_back(bench_command());
  all.push_back(submit_command());
  all.push_back(merge_command());
  all.push_back(manual_command());
  return all;
}

Command command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  graph::fail("unknown command '{}'; {}", name, graph::suggest(name, names));
}

}  // namespace earmark::cli
