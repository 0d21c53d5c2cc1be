#include "nodes/audio/window_node.hpp"

#include "graph/node.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::audio {
namespace {

constexpr const char* window_type = "audio.window";

struct WindowNode {
  struct Options {
    double length_s = 300;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node(window_type, graph::Scope::recording,
              "One channel of a recording, a window at a time, at the rate of `audio.decode`.");
    spec.option("length_s", options.length_s, {5, 900}, "The most audio in a window.");
  }
  Options options;
  graph::Shared<Waveform> operator()(const graph::Segment& window) const {
    return std::any_cast<const Source&>(window.source).samples;
  }
};

}  // namespace

double window_length_s(const graph::Pipeline& pipeline) {
  for (const graph::Node& node : pipeline.nodes) {
    if (node.type->spec.type != window_type) continue;
    return graph::detail::options_from<WindowNode>(node.settings).length_s;
  }
  graph::fail("the pipeline reads no recordings: it has no node of the type '{}'", window_type);
}

void add_window_node(graph::Registry& registry) { registry.add(graph::node_type<WindowNode>()); }

}  // namespace earmark::audio
