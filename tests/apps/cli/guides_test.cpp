#include <doctest/doctest.h>
#include <fmt/core.h>

#include <sstream>
#include <vector>

#include "graph/files.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

std::string shell_blocks_of(const std::filesystem::path& page) {
  std::istringstream lines(graph::read_file(page, 1 << 20));
  std::string commands;
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      inside = line == "```sh";
    } else if (inside) {
      commands += line + "\n";
    }
  }
  return commands;
}

/// Lets `earmark train` fit the miniature corpus; every other command runs as it is written.
std::string with_small_training(const std::string& commands) {
  return fmt::format(R"(earmark() {{
    case "$*" in
      "train --pipeline afrl2006 "*) command earmark "$@" {} ;;
      "train --pipeline default "*) command earmark "$@" {} ;;
      *) command earmark "$@" ;;
    esac
  }}
  {})",
                     miniature_settings("afrl2006"), miniature_settings("default"), commands);
}

}  // namespace

TEST_CASE("the commands in the README and the guides run") {
  std::vector<std::filesystem::path> pages{source_dir() / "README.md"};
  for (const auto& entry : std::filesystem::directory_iterator(source_dir() / "docs")) {
    if (entry.path().extension() == ".md") pages.push_back(entry.path());
  }
  int pages_run = 0;
  for (const auto& page : pages) {
    const std::string commands = shell_blocks_of(page);
    if (commands.empty()) continue;
    const Scratch scratch;
    scratch.write("page.sh", with_small_training(commands));
    const Outcome outcome = scratch.run(
        fmt::format("cp -r {0}/audio {0}/dev {0}/eval {0}/background.tsv . && bash -exo pipefail "
                    "page.sh",
                    miniature().path().string()));
    INFO(page.string(), "\n", outcome.err);
    CHECK(outcome.status == 0);
    ++pages_run;
  }
  CHECK(pages_run >= 8);
}

TEST_CASE("the demo finds most of its speakers' turns, learns from them and names nobody wrongly") {
  const Scratch scratch;
  const Outcome outcome =
      scratch.run(fmt::format("EARMARK=earmark '{}/scripts/demo' demo", source_dir().string()));
  REQUIRE(outcome.status == 0);
  CHECK_HAS(outcome.out, "wrong names: 0.");
  CHECK(std::stoi(outcome.out.substr(outcome.out.rfind("Found ") + 6)) >= 17);
  CHECK(std::stoi(scratch.run("earmark speakers history carlo --db demo/earmark.db | wc -l").out) >
        2);
  CHECK_HAS(scratch.read("demo/report.html"), "carlo");
}

}  // namespace earmark::testing
