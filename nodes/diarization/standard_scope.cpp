#include "nodes/diarization/standard_scope.hpp"

#include <algorithm>

#include "graph/pipeline_text.hpp"

namespace earmark::diarization {
namespace {

constexpr std::string_view standard_scope = R"([recording.window]
type = "audio.window"
[recording.spectra]
type = "diarization.spectra"
in = { audio = "window" }
[recording.live]
type = "diarization.speech"
in = { spectra = "spectra" }
[recording.talkers]
type = "diarization.tdnn"
in = { spectra = "spectra", speech = "live" }
[recording.fingerprint]
type = "diarization.fingerprint"
in = { spectra = "spectra" }
[recording.segments]
type = "diarization.segments"
in = { diarization = "talkers", fingerprint = "fingerprint" }
[output]
segments = "segments"
)";

}  // namespace

graph::System with_recording_scope(graph::System system, const graph::Registry& registry) {
  graph::Pipeline& pipeline = system.pipeline;
  if (pipeline.nodes.back().scope() != graph::Scope::trial) return system;
  const std::size_t first = pipeline.nodes.size();
  const auto is_taken = [&](const std::string& name) {
    return pipeline.outputs.contains(name) ||
           std::ranges::count(pipeline.nodes, name, &graph::Node::name) > 0;
  };
  graph::Pipeline added = with_defaults(
      graph::parse_pipeline(standard_scope, "the standard recording scope", registry));
  for (graph::Node& node : added.nodes) {
    while (is_taken(node.name)) node.name += '_';
    for (auto& input : node.inputs) input = first + *input;
    pipeline.nodes.push_back(std::move(node));
  }
  pipeline.outputs[pipeline.nodes.back().name] = pipeline.nodes.size() - 1;
  return system;
}

}  // namespace earmark::diarization
