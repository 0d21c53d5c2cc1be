#include <doctest/doctest.h>

#include <cmath>

#include "apps/study/sweep/grid.hpp"
#include "apps/study/sweep/offline.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::study {

using Texts = std::vector<std::string>;
using Positions = std::vector<std::size_t>;

TEST_CASE("a grid has every combination, and keeps commas within brackets and quotes") {
  const Grid grid = grid_of(Texts{"a.clamp=[0,1], [0.1,0.5]", "b.name='x,y',,z"});
  REQUIRE(grid.points.size() == 6);
  CHECK(grid.overrides(0) == Texts{"a.clamp=[0,1]", "b.name='x,y'"});
  CHECK(grid.overrides(1) == Texts{"a.clamp=[0,1]", "b.name="});
  CHECK(grid.overrides(5) == Texts{"a.clamp=[0.1,0.5]", "b.name=z"});
  CHECK(grid_of({}).points == std::vector<Texts>(1));
}

TEST_CASE("a grid refuses what it cannot understand or finish") {
  const auto error = [](const Texts& axes) { return testing::error_of([&] { grid_of(axes); }); };
  CHECK_HAS(error({"threshold=1,2"}), "expected NODE.OPTION=A,B,C");
  CHECK_HAS(error({"a.b=1", "a.b=2"}), "a.b is varied twice");
  const std::string many(100, ',');
  CHECK_HAS(error({"a.b=" + many, "a.c=" + many}), "more than 10000 combinations");
}

TEST_CASE("offline updates come from the first half alone, and never from a failed trial") {
  const std::vector<OfflineTrial> trials{
      {false, 1}, {true, 2},  {true, -HUGE_VAL}, {false, 3}, {true, 5}, {false, 3}, {true, 9},
      {false, 9}, {false, 0}, {false, 0},        {false, 0}, {true, 0}, {true, 0}};
  const auto updates = [&](Donors donors, std::size_t count) {
    return plan_offline(trials, donors, count).value_or(OfflinePlan{}).updates;
  };
  CHECK(plan_offline(trials, Donors::oracle, 1).value_or(OfflinePlan{}).first_test == 6);
  CHECK(updates(Donors::oracle, 1) == Positions{1});
  CHECK(updates(Donors::oracle, 2) == Positions{1, 4});
  CHECK(updates(Donors::impostors, 3) == Positions{3, 5, 0});
  CHECK_FALSE(plan_offline(trials, Donors::oracle, 3));
  CHECK_FALSE(plan_offline(trials, Donors::impostors, 4));
}

}  // namespace earmark::study
