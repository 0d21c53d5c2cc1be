#include "graph/node.hpp"
#include "nodes/features/transforms.hpp"
#include "nodes/sad/durations.hpp"
#include "nodes/sad/energy.hpp"

namespace earmark::sad {
namespace {

struct EnergyDetectorNode {
  using Options = EnergyOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("sad.energy", graph::Scope::segment,
              "Finds speech by its energy, or refines another detector's. Silence, steady noise "
              "and tones are never speech.");
    spec.inputs({"energy", "speech"});
    spec.option("floor_below_peak_db", options.floor_below_peak_db, {1, 120},
                "Frames this far under the loudest syllables are not speech.");
    spec.option("above_noise_db", options.above_noise_db, {-60, 60},
                "Speech is at least this far over the noise round it.");
  }
  Options options;
  Speech operator()(const features::Features& energy, const Speech* candidates) const {
    return detect_by_energy(energy, options, candidates);
  }
};

struct MinDurationNode {
  using Options = DurationOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("sad.min_duration", graph::Scope::segment,
              "Bridges short gaps, drops short bursts of speech, then pads what is left.");
    spec.inputs({"speech"});
    spec.option("min_speech_ms", options.min_speech_ms, {0, 10000}, "Shorter speech is dropped.");
    spec.option("bridge_ms", options.bridge_ms, {0, 10000}, "Gaps up to this long become speech.");
    spec.option("pad_ms", options.pad_ms, {0, 10000}, "Added before and after speech.");
  }
  Options options;
  Speech operator()(const Speech& speech) const { return enforce_durations(speech, options); }
};

struct DropQuietestNode {
  struct Options {
    double share = 0.1;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("sad.drop_quietest", graph::Scope::segment,
              "Keeps all but the quietest frames, tones, and what is far from any speech.");
    spec.inputs({"energy"});
    spec.option("share", options.share, {0, 0.99}, "The share of frames to drop.");
  }
  Options options;
  Speech operator()(const features::Features& energy) const {
    return drop_quietest(energy, options.share);
  }
};

struct SelectNode {
  struct Options {
    double min_speech_s = 0.2;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("features.select", graph::Scope::segment, "Keeps the frames that are speech.");
    spec.inputs({"features", "speech"});
    spec.option("min_speech_s", options.min_speech_s, {0, 3600},
                "A segment with less speech fails as too short.");
  }
  Options options;
  features::Features operator()(const features::Features& input, const Speech& speech) const {
    return features::select(input, speech.frames, options.min_speech_s);
  }
};

}  // namespace

void add_energy_sad_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<EnergyDetectorNode>());
  registry.add(graph::node_type<MinDurationNode>());
  registry.add(graph::node_type<DropQuietestNode>());
  registry.add(graph::node_type<SelectNode>());
}

}  // namespace earmark::sad
