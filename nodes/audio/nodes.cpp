#include "graph/error.hpp"
#include "graph/node.hpp"
#include "nodes/audio/load.hpp"

namespace earmark::audio {
namespace {

struct Decode {
  struct Options {
    int rate_hz = 8000;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("audio.decode", graph::Scope::segment,
              "Reads the segment's side and time span from its file, and resamples it.");
    spec.option("rate_hz", options.rate_hz, {4000, 192000},
                "The sample rate to give. Audio of a lower rate is refused.");
  }
  Options options;

  graph::Shared<Waveform> operator()(const graph::Segment& segment, graph::Notes& notes) const {
    const auto* source = std::any_cast<Source>(&segment.source);
    if (source == nullptr) graph::fail("{}: the segment names no audio", segment.name);
    return load_shared(*source, options.rate_hz, &notes.messages);
  }
};

}  // namespace

void add_audio_nodes(graph::Registry& registry) { registry.add(graph::node_type<Decode>()); }

}  // namespace earmark::audio
