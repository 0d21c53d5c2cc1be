#include <doctest/doctest.h>

#include "tests/support/locations.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::testing {

TEST_CASE("includes point down the layout and form no circle") {
  const Scratch tree;
  const std::string check = source_dir() / "scripts/check-layout";
  const Outcome own = tree.run(check);
  INFO(own.err);
  CHECK(own.status == 0);

  tree.write("graph/a.hpp", "");
  tree.write("nodes/sad/b.hpp", "#include \"nodes/features/c.hpp\"\n");
  tree.write("apps/cli/d.cpp", "#include \"nodes/sad/b.hpp\"\n");
  CHECK(tree.run(check + " .").status == 0);
  SUBCASE("up") { tree.write("graph/a.hpp", "#include \"nodes/sad/b.hpp\"\n"); }
  SUBCASE("a circle") { tree.write("nodes/features/c.hpp", "#include \"nodes/sad/b.hpp\"\n"); }
  const Outcome broken = tree.run(check + " .");
  CHECK(broken.status != 0);
  CHECK_HAS(broken.err, "nodes/sad");
}

}  // namespace earmark::testing
