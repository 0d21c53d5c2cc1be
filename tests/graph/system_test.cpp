#include <doctest/doctest.h>

#include "graph/segment_chain.hpp"
#include "graph/training.hpp"
#include "tests/graph/meter_nodes.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::testing {
namespace {

double trained_number(const graph::System& system, const std::string& node) {
  return graph::from_bytes<double>(
      system.part_bytes(*std::ranges::find(system.pipeline.nodes, node, &graph::Node::name)));
}

graph::System reloaded(std::string_view bytes) {
  return graph::system_from_bytes(bytes, "m.system", meter_nodes());
}

}  // namespace

TEST_CASE("each node is fitted on the output of those before it, which run once") {
  const std::string text = std::string(meter_pipeline) + R"(last = "again"
[segment.shifted]
type = "reading.offset"
in = { reading = "centred" }
add = 7
[segment.again]
type = "reading.centre"
in = { reading = "shifted" }
)";
  const auto pipeline = graph::parse_pipeline(text, "meters.toml", meter_nodes());
  Listener listener;
  readings_parsed() = 0;
  const graph::System system =
      graph::train(pipeline, std::vector{reading("1"), reading("smudged"), reading("5")},
                   {.memory_bytes = 0, .observer = &listener});
  CHECK(trained_number(system, "centred") == 3);
  CHECK(trained_number(system, "again") == 7);
  CHECK(readings_parsed() == 3);
  CHECK(listener.failures == std::vector<std::string>{"reading smudged: cannot be read"});
  CHECK_HAS(error_of([&] { graph::train(pipeline, std::vector{reading("smudged")}); }),
            "none of the 1 segments is usable");
}

TEST_CASE("training makes the copies that the file asks for") {
  readings_parsed() = 0;
  meter_system({"training.copies=2"});
  CHECK(readings_parsed() == 6);
}

TEST_CASE("a system file holds the whole system") {
  graph::System system = meter_system({"normal.limit=3"});
  system.credit = "The meter readers";
  const graph::System loaded = reloaded(system_to_bytes(system));
  CHECK(loaded.fingerprint() == system.fingerprint());
  CHECK(loaded.fingerprint() != meter_system().fingerprint());
  CHECK(trained_number(loaded, "centred") == 10);
  CHECK(loaded.credit == system.credit);
}

TEST_CASE("a damaged, cut, newer or foreign system file is refused") {
  const std::string bytes = system_to_bytes(meter_system());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string damaged = bytes;
    damaged[i] ^= 4;
    CHECK(error_of([&] { reloaded(damaged); }).starts_with("m.system: "));
    CHECK(error_of([&] { reloaded(bytes.substr(0, i)); }).starts_with("m.system: "));
  }
  CHECK_HAS(error_of([&] { reloaded("earmark system 3\n"); }), "use a newer earmark");
  CHECK_HAS(error_of([&] { reloaded("RIFF"); }), "is not an earmark system file");
  CHECK_HAS(error_of([&] { graph::system_from_bytes(bytes, "m.system", graph::Registry()); }),
            "unknown node type 'reading.parse'");
}

TEST_CASE("overrides cannot part a system from what it was trained on") {
  const std::string text = std::string(meter_pipeline) +
                           "[segment.scaled]\ntype = 'reading.scale'\nin = { reading = 'raw' }\n";
  const graph::System system = meter_system({"centred.in.reading=scaled"}, text);
  const auto with = [&](const std::string& setting) {
    return with_overrides(system, meter_nodes(), std::vector{setting});
  };
  CHECK_HAS(error_of([&] { with("scaled.factor=3"); }), "what node 'centred' was trained on");
  CHECK_HAS(error_of([&] { with("centred.in.reading=raw"); }), "was trained on");
  CHECK(with("scaled.factor=2.0").fingerprint() == system.fingerprint());
  CHECK(with("normal.limit=1").snapshot_fingerprint() == system.snapshot_fingerprint());
  CHECK(with("centred.negate=true").snapshot_fingerprint() != system.snapshot_fingerprint());
}

TEST_CASE("a snapshot outlives a refit") {
  const graph::System system = meter_system({"centred.type=reading.recentre"});
  std::vector<graph::Segment> segments{reading("100"), reading("300")};
  graph::prepare_segments(
      system, segments, graph::Prepare::snapshots, {},
      [&](graph::Envelope& done) { segments[index(done.id)].snapshot = done.snapshot; });
  readings_parsed() = 0;
  const graph::System refitted = graph::refit(system, segments);
  CHECK(readings_parsed() == 0);
  CHECK(trained_number(refitted, "centred") == 200);
  CHECK(refitted.snapshot_fingerprint() == system.snapshot_fingerprint());
  CHECK(refitted.fingerprint() != system.fingerprint());
}

TEST_CASE("a gate that needs calibration stops only the runs that use it") {
  using graph::ModelId, graph::SegmentId;
  const graph::System system = meter_system({"normal.type=gate.learnt"});
  graph::Job job{{reading("10"), reading("14"), reading("50")},
                 {{"a", {}, {SegmentId{0}}}},
                 {{ModelId{0}, SegmentId{2}, false}, {ModelId{0}, SegmentId{1}, true}}};
  CHECK(graph::run(system, job, {graph::Feedback::oracle}).failed_count() == 0);
  CHECK(error_of([&] { graph::run(system, job, {graph::Feedback::gated}); }) ==
        "node 'normal': is not calibrated");
  const graph::System calibrated = reloaded(system_to_bytes(graph::calibrate(system, job)));
  CHECK(trained_number(calibrated, "normal") == 4);
  CHECK(graph::run(calibrated, job, {graph::Feedback::gated}).values ==
        std::vector<double>{40, 0, 4, 0.5});
  job.trials.pop_back();
  CHECK_HAS(error_of([&] { graph::calibrate(system, job); }), "got 0 targets and 1 non-targets");
}

}  // namespace earmark::testing
