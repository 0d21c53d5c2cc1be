#include <charconv>

#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/node.hpp"
#include "nodes/channel/line_simulator.hpp"

namespace earmark::channel {
namespace {

/// 0 without the label.
int numbered_label(const graph::Segment& segment, const std::string& name) {
  const std::string text = graph::label(segment.labels, name);
  if (text.empty()) return 0;
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0) {
    graph::fail("the label {} is '{}'; expected 1, 2 and so on, or 0 for the original", name, text);
  }
  return number;
}

struct SimulateLineNode {
  struct Options {
    double room_share = 0.2;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("line.simulate", graph::Scope::segment,
              "Sends each training copy over a random line, and puts development audio in the "
              "strange conditions that calibration asks for. Other segments pass unchanged.");
    spec.inputs({"audio"});
    spec.option("room_share", options.room_share, {0, 1},
                "The share of copies heard in a room, and not over a telephone.");
  }
  Options options;

  graph::Shared<audio::Waveform> operator()(const audio::Waveform& audio,
                                            const graph::Segment& segment) const {
    if (const int condition = numbered_label(segment, "strange_condition")) {
      return std::make_shared<audio::Waveform>(in_strange_condition(audio, condition));
    }
    if (const int distortion = numbered_label(segment, "distortion")) {
      if (static_cast<int>(line_seed(audio, 0) % 100) <
          numbered_label(segment, "percent_skipped")) {
        throw graph::NothingToUse("it is not in the sample");
      }
      return std::make_shared<audio::Waveform>(distorted(audio, distortion));
    }
    const int copy = numbered_label(segment, "copy");
    if (copy == 0) return nullptr;
    const std::uint64_t seed = line_seed(audio, copy);
    return std::make_shared<audio::Waveform>(
        simulate_line(audio, draw_line_kind(seed, options.room_share), seed));
  }
};

}  // namespace

void add_line_simulator_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<SimulateLineNode>());
}

}  // namespace earmark::channel
