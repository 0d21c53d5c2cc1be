#include "nodes/diarization/recording_scope.hpp"

#include <algorithm>

#include "graph/error.hpp"

namespace earmark::diarization {
namespace {

bool has_speaker_count(const graph::Node& node) {
  return node.scope() == graph::Scope::recording &&
         std::ranges::count(node.type->spec.options, "speakers", &graph::OptionSpec::name) > 0;
}

}  // namespace

const Segments& segments_among(const graph::Values& values, const graph::Pipeline& pipeline) {
  for (const auto& [name, node] : pipeline.outputs) {
    if (*pipeline.nodes[node].type->output == *graph::type_of<Segments>()) {
      return *static_cast<const Segments*>(values[node].get());
    }
  }
  graph::fail(
      "the pipeline does not cut recordings into segments; name a 'diarization.segments' node in "
      "[output]");
}

bool takes_speaker_count(const graph::Pipeline& pipeline) {
  return std::ranges::any_of(pipeline.nodes, has_speaker_count);
}

graph::System with_speaker_count(graph::System system, int count) {
  if (!takes_speaker_count(system.pipeline)) {
    graph::fail("the pipeline's diarization cannot be told how many speakers there are");
  }
  for (graph::Node& node : system.pipeline.nodes) {
    if (has_speaker_count(node)) node.settings["speakers"] = std::int64_t{count};
  }
  return system;
}

}  // namespace earmark::diarization
