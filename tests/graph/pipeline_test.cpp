#include <doctest/doctest.h>

#include <random>

#include "graph/pipeline_text.hpp"
#include "graph/segment_chain.hpp"
#include "tests/graph/meter_nodes.hpp"
#include "tests/support/scratch.hpp"

namespace earmark::testing {
namespace {

std::string edited(std::string_view from, std::string_view to,
                   std::string text = std::string(meter_pipeline)) {
  return text.replace(text.find(from), from.size(), to);
}

graph::Pipeline parsed(std::string_view text, const std::vector<std::string>& overrides = {}) {
  return graph::parse_pipeline(text, "meters.toml", meter_nodes(), overrides);
}

std::string errors_in(std::string_view text, const std::vector<std::string>& overrides = {}) {
  return error_of([&] { parsed(text, overrides); });
}

}  // namespace

TEST_CASE("every error in a file is reported at once, with its place and a way out") {
  const std::string errors =
      errors_in(edited("limit = 30", "limt = 30",
                       edited("meter.start", "meter.strat", edited("= \"raw\"", "= \"rwa\""))));
  CHECK_HAS(errors,
            "meters.toml:7:18: no node is named 'rwa'; did you mean 'raw'?\n"
            "    in = { reading = \"rwa\" }\n"
            "                     ^\n");
  CHECK_HAS(errors,
            "meters.toml:10:8: unknown node type 'meter.strat'; did you mean 'meter.start'");
  CHECK_HAS(errors, "meters.toml:20:1: gate.small has no option 'limt'; did you mean 'limit'?");
}

TEST_CASE("each kind of mistake has its own message") {
  const std::vector<std::array<const char*, 3>> mistakes{
      {"limit = 30", "limit = \"30\"", ":20:9: 'limit' must be a number from 0 to 1000"},
      {"limit = 30", "limit = -1", "'limit' must be a number from 0 to 1000"},
      {"limit = 30", "limit = nan", "'limit' must be a number"},
      {"limit = 30", "limit = ", "meters.toml:20:"},
      {"gap = \"gap\" }", "gap = \"usual\" }",
       "input 'gap' takes reading, but 'usual' gives level"},
      {"in = { gap = \"gap\" }", "", "node 'normal' needs its input 'gap'"},
      {"{ gap =", "{ gaps =", "has no input 'gaps'"},
      {"reading = \"raw\"", "reading = \"centred\"", "a cycle of inputs: centred -> centred"},
      {"reading = \"raw\"", "reading = \"gap\"", "cannot come from the trial node 'gap'"},
      {"[model.usual]", "[trial.usual]", "declare it as [model.usual]"},
      {"[trial.normal]", "[trial.raw]", "another node is already named 'raw'"},
      {"updates = \"usual\"", "updates = \"raw\"", "leads from a trial node to a model node"},
      {"[output]", "[outputs]", "unknown key 'outputs'; did you mean 'output'?"},
      {"[output]\ngap = \"gap\"", "[output]\ngap = \"learn\"", "nothing else can read it"},
      {"type = \"reading.parse\"", "", "node 'raw' has no type"},
      {"type = \"reading.parse\"", "type = 3", "'type' must be text"}};
  for (const auto& [from, to, message] : mistakes) CHECK_HAS(errors_in(edited(from, to)), message);
}

TEST_CASE("overrides are checked like the file") {
  CHECK_HAS(errors_in(meter_pipeline, {"normal.limit=high"}),
            "--set normal.limit=high: 'limit' must be a number");
  CHECK_HAS(errors_in(meter_pipeline, {"normall.limit=1"}), "did you mean 'normal'?");
  CHECK_HAS(errors_in(meter_pipeline, {"limit=1.5"}), "expected NODE.OPTION=VALUE");
}

TEST_CASE("a pipeline past a limit is refused") {
  CHECK_HAS(errors_in(std::string(2 << 20, '\n')), "larger than the limit");
  CHECK_HAS(errors_in(std::string(2000, 'a')), "longer than the limit");
  std::string many;
  for (int i = 0; i < 300; ++i) many += fmt::format("[segment.n{}]\n", i);
  CHECK_HAS(errors_in(many), "more nodes than the limit of 256");
}

TEST_CASE("the file builds the graph: nodes can be reordered, swapped and removed") {
  const std::string text = R"(
[segment.second]
type = "reading.offset"
in = { reading = "first" }
[segment.first]
type = "reading.scale"
in = { reading = "raw" }
[segment.raw]
type = "reading.parse"
[output]
value = "second"
)";
  const auto value_of_five = [&](const std::vector<std::string>& overrides) {
    const graph::System system = graph::untrained_system(parsed(text, overrides));
    const graph::Resources resources;
    const auto values = graph::prepare(
        segment_steps(system, system.pipeline.nodes.size(), resources), reading("5"));
    CHECK(values.front() == nullptr);  // freed after its last reader
    return system.pipeline.nodes.back().type->output->to_number(values.back().get());
  };
  CHECK(value_of_five({}) == 11);
  CHECK(value_of_five({"first.factor=3"}) == 16);
  CHECK(value_of_five({"first.factor=1"}) == 6);  // passed on without a copy
  CHECK(value_of_five({"second.in.reading=raw", "first.in.reading=second", "output.value=first"}) ==
        12);
  CHECK(value_of_five({"second.type=reading.scale"}) == 20);
  CHECK(value_of_five({"second.in.reading=raw"}) == 6);
  CHECK(parsed(text, {"second.in.reading=raw"}).unused == std::vector<std::string>{"first"});
}

TEST_CASE("a pipeline reads the same from its own text, and as Windows saves it") {
  const std::string text = to_toml(with_defaults(parsed(meter_pipeline)));
  CHECK_HAS(text, "negate = false");
  CHECK(to_toml(parsed(text)) == text);
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : text) windows += letter == '\n' ? "\r\n" : std::string(1, letter);
  CHECK(to_toml(parsed(windows)) == text);
}

TEST_CASE("a drawing shows the feedback edge") {
  CHECK_HAS(to_dot(parsed(meter_pipeline)), "\"learn\" -> \"usual\" [style=dashed");
}

TEST_CASE("a garbled file is either a pipeline or an error with a place") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string text(meter_pipeline);
    const std::string piece = text.substr(random() % text.size(), random() % 12);
    text.replace(random() % text.size(), random() % 12, piece);
    const std::string errors = errors_in(text);
    CHECK((errors.empty() || errors.starts_with("meters.toml:")));
  }
}

}  // namespace earmark::testing
