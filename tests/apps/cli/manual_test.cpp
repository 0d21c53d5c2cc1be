#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/scratch.hpp"

namespace earmark::testing {

TEST_CASE("the manual page has every command and option of the help") {
  const Outcome outcome = Scratch().run(R"sh(
    earmark manual man | sed 's/\\-/-/g; s/\\f[BIR]//g' >page
    for command in $(earmark --help | awk '/^  [a-z]/ { print $1 }'); do
      awk -v name=$command '/^\.S[SH] / { inside = $2 == name } inside' page >section
      for option in $(earmark $command --help | grep -oE '^  --[a-z-]+'); do
        grep -q -e "^$option " section && echo "has $command $option" || echo "lacks $option" >&2
      done
    done)sh");
  CHECK_HAS(outcome.out, "has scan --false-alarm-rate\n");
  CHECK(outcome.err == "");
}

TEST_CASE("bash completes commands, options, actions and pipelines") {
  const Scratch folder;
  folder.write("complete", R"sh(source <(earmark manual bash)
COMP_WORDS=(earmark "$@") COMP_CWORD=$#
_earmark earmark "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo -n "${COMPREPLY[*]}")sh");
  const auto offers = [&](const char* line) {
    return folder.run(fmt::format("bash complete {}", line)).out;
  };
  CHECK(offers("sc") == "scan score");
  CHECK(offers("scan calls --fa") == "--false-alarm-rate");
  CHECK(offers("speakers hi") == "history");
  CHECK(offers("pipeline dr") == "draw");
  CHECK(offers("run sp") == "speech");
  CHECK(offers("train --pipeline af") == "afrl2006");
  CHECK(offers("scan --out -") == "");
}

}  // namespace earmark::testing
