#include <algorithm>
#include <cstdio>

#include "apps/cli/allocation.hpp"
#include "apps/cli/command.hpp"
#include "graph/error.hpp"
#include "graph/version.hpp"
#include "nodes/lists/utf8.hpp"

namespace earmark::cli {
namespace {

void print_overview(std::FILE* stream) {
  fmt::print(stream, "earmark finds known voices in audio.\n\nUsage: earmark COMMAND ...\n\n");
  for (const Command& command : commands()) {
    fmt::print(stream, "  {:<10} {}\n", command.name,
               command.summary.substr(0, command.summary.find('\n')));
  }
  fmt::print(stream, "\n'earmark COMMAND --help' shows a command's options and an example.\n");
}

ExitStatus dispatch(const std::vector<std::string>& words) {
  if (words.empty()) {
    print_overview(stderr);
    return ExitStatus::could_not_run;
  }
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print_overview(stdout);
    return ExitStatus::done;
  }
  if (name == "--version") {
    fmt::print("earmark {}\n", graph::version());
    return ExitStatus::done;
  }
  const Command command = command_named(name);
  const auto arguments = parse(command, {words.begin() + 1, words.end()});
  if (arguments) return command.run(*arguments);
  fmt::print("{}", help_of(command));
  return ExitStatus::done;
}

}  // namespace
}  // namespace earmark::cli

int main(int argc, char** argv) {
  using earmark::cli::ExitStatus;
  earmark::cli::keep_freed_memory();
  try {
    const ExitStatus status = earmark::cli::dispatch({argv + 1, argv + argc});
    if (std::fflush(stdout) != 0) earmark::graph::fail("cannot write to standard output");
    return static_cast<int>(status);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "earmark: %s\n", earmark::lists::as_utf8(error.what()).c_str());
    return static_cast<int>(ExitStatus::could_not_run);
  }
}
