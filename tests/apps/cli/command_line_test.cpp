#include <doctest/doctest.h>

#include "tests/support/scratch.hpp"

namespace earmark::testing {

TEST_CASE("an unknown command cannot run") {
  const Outcome outcome = Scratch().run("earmark frobnicate");
  CHECK(outcome.status == 2);
  CHECK_HAS(outcome.err, "unknown command 'frobnicate'");
}

}  // namespace earmark::testing
