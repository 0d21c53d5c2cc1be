// sources: graph/declaration.cpp graph/diagnostics.cpp graph/node_check.cpp graph/node_order.cpp
// sources: graph/pipeline.cpp graph/pipeline_text.cpp graph/system.cpp graph/checksum.cpp
// graph/hash.cpp sources: graph/spec.cpp graph/node_type.cpp graph/error.cpp
// nodes/vectors/packed_rows.cpp libraries: fmt xxhash tomlplusplus

#include <cstdlib>

#include "graph/checksum.hpp"
#include "graph/node.hpp"
#include "graph/pipeline_text.hpp"
#include "graph/system.hpp"
#include "nodes/vectors/packed_rows.hpp"
#include "tests/fuzz/harness.hpp"

namespace earmark::fuzz {
namespace {

using graph::Weight;

/// One of each kind of thing that a trained part can hold.
struct Stored {
  numeric::Matrix matrix{2, 2};
  vectors::PackedRows packed{numeric::Matrix(2, 3)};
  std::map<std::string, std::vector<std::string>> names{{"a", {"b", "c"}}};
  std::optional<std::array<double, 2>> range{{0, 1}};
  void fields(auto& visit) { visit(matrix, packed, names, range); }
};

struct Trainable {
  struct Options {
    int count = 1;
    std::string text;
    std::array<double, 2> band{0, 1};
  };
  using Trained = Stored;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("s", graph::Scope::segment, "");
    spec.inputs({"x"});
    spec.option("count", options.count, {0, 9}, "");
    spec.option("text", options.text, "");
    spec.option("band", options.band, {0, 9}, "");
  }
  static Stored fit(const Options& /*options*/, const graph::Examples& /*examples*/) { return {}; }
  Options options;
  std::shared_ptr<const Stored> part;
  Weight operator()(const Weight* /*x*/) const { return {}; }
};

struct Enrol {
  static void describe(graph::Spec& spec) {
    spec.node("m", graph::Scope::model, "");
    spec.inputs({"x", "p"});
  }
  Weight operator()(graph::Each<Weight> /*x*/, graph::Part<Stored> /*p*/) const { return {}; }
};

struct Combine {
  static void describe(graph::Spec& spec) {
    spec.node("t", graph::Scope::trial, "");
    spec.inputs({"x", "y"});
  }
  Weight operator()(Weight /*x*/, const Weight* /*y*/) const { return {}; }
};

const graph::Registry& fuzz_nodes() {
  static const graph::Registry registry = [] {
    graph::Registry made;
    made.add(graph::node_type<Trainable>());
    made.add(graph::node_type<Enrol>());
    made.add(graph::node_type<Combine>());
    return made;
  }();
  return registry;
}

constexpr graph::ChecksummedFormat system_format{"system", 1};

}  // namespace

// The first byte says whether the rest is a whole file, what a checksum covers, or a pipeline.
std::vector<std::string> seeds() {
  const std::string text =
      "description='d'\n[training]\ncopies=1\n[segment.a]\ntype='s'\nband=[1,2.5]\ntext='x'\n"
      "[segment.b]\ntype='s'\nin={x='a'}\n[model.c]\ntype='m'\nin={x='b',p='a'}\n"
      "[trial.d]\ntype='t'\nin={x='c'}\n[trial.e]\ntype='t'\nin={x='c',y='d'}\nupdates='c'\n"
      "[output]\nscore='d'\n";
  graph::System system{graph::parse_pipeline(text, "seed", fuzz_nodes())};
  for (const std::size_t node : {0, 1}) {
    system.set_part(system.pipeline.nodes[node], std::make_shared<Stored>());
  }
  const std::string file = system_to_bytes(system);
  return {"0" + file, "1" + std::string(system_format.unwrap(file, "seed")), "2" + text};
}

void parse(const std::string& input) {
  if (input.empty()) return;
  const std::string rest = input.substr(1);
  if ((input[0] & 2) != 0) {
    to_dot(graph::parse_pipeline(rest, "pipeline", fuzz_nodes()));
    return;
  }
  const graph::System system = graph::system_from_bytes(
      (input[0] & 1) != 0 ? system_format.wrap(rest) : rest, "system", fuzz_nodes());
  const auto again = graph::system_from_bytes(system_to_bytes(system), "system", fuzz_nodes());
  if (again.fingerprint() != system.fingerprint()) std::abort();
}

}  // namespace earmark::fuzz
