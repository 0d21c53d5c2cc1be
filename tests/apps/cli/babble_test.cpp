#include "apps/study/bench/babble.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "apps/study/bench/workload.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/loading.hpp"
#include "nodes/sad/speech.hpp"

namespace earmark::testing {

TEST_CASE("the starter system hears as much speech in made calls as in real ones") {
  const graph::System system = load_system("");
  const auto& nodes = system.pipeline.nodes;
  const std::size_t node = std::ranges::find(nodes, "speech", &graph::Node::name) - nodes.begin();
  const graph::Resources resources;
  const auto steps = segment_steps(system, node + 1, resources);
  for (const graph::Segment& call : bench::made_workload(180, 8000).job.segments) {
    const graph::Values values = graph::prepare(steps, call);
    const auto& frames = static_cast<const sad::Speech*>(values.at(node).get())->frames;
    REQUIRE(frames.size() == 3000);
    CHECK(std::ranges::count(frames, 1) > 1950);
    CHECK(std::ranges::count(frames, 1) < 2700);
  }
}

TEST_CASE("made calls are repeatable, and no two are alike") {
  const auto samples = [](int speaker, int call) {
    return bench::babble(speaker, call, 1, 16000).samples;
  };
  CHECK(samples(0, 0).size() == 16000);
  CHECK(samples(0, 0) == samples(0, 0));
  CHECK(samples(0, 0) != samples(0, 1));
  CHECK(samples(0, 0) != samples(1, 0));
}

}  // namespace earmark::testing
