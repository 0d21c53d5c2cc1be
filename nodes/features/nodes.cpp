#include "graph/node.hpp"
#include "nodes/features/cepstra.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/features/transforms.hpp"

namespace earmark::features {
namespace {

using audio::Waveform;
using graph::Scope;
using graph::Spec;

void describe_frames(Spec& spec, FrameOptions& options) {
  spec.inputs({"audio"});
  spec.option("window_ms", options.window_ms, {5, 200}, "The length of a frame.");
  spec.option("shift_ms", options.shift_ms, {1, 100}, "The time from one frame to the next.");
}

void describe_cepstra(Spec& spec, CepstrumOptions& options) {
  describe_frames(spec, options.frames);
  spec.option("band_hz", options.band_hz, {0, 96000}, "The band that the filters cover.");
  spec.option("filters", options.filters, {2, 256}, "How many triangular mel filters.");
  spec.option("cepstra", options.cepstra, {1, 256}, "How many columns, counting c0 if it is kept.");
  spec.option("c0", options.c0, "Start from c0, the frame's level, and not from c1.");
  spec.option("pre_emphasis", options.pre_emphasis, {0, 1},
              "The share of each sample taken from the next.");
}

struct MfccNode {
  using Options = CepstrumOptions;
  static void describe(Spec& spec, Options& options) {
    spec.node("features.mfcc", Scope::segment, "Mel-frequency cepstral coefficients.");
    describe_cepstra(spec, options);
  }
  Options options;
  Features operator()(const Waveform& audio) const { return mfcc(audio, options); }
};

struct PlpNode {
  using Options = CepstrumOptions;
  static void describe(Spec& spec, Options& options) {
    spec.node("features.plp", Scope::segment, "Perceptual linear prediction on mel filters.");
    describe_cepstra(spec, options);
  }
  Options options;
  Features operator()(const Waveform& audio) const { return plp(audio, options); }
};

struct FilterbankNode {
  using Options = FilterbankOptions;
  static void describe(Spec& spec, Options& options) {
    spec.node("features.fbank", Scope::segment,
              "Log mel filterbank energies from 20 Hz to half the rate, as Kaldi computes them "
              "without dither and without snipping the edges.");
    describe_frames(spec, options.frames);
    spec.option("filters", options.filters, {2, 256}, "How many triangular mel filters.");
    spec.option("scale", options.scale, {1, 32768},
                "What full scale counts as. Kaldi's own programs use 32768.");
  }
  Options options;
  Features operator()(const Waveform& audio) const { return filterbank(audio, options); }
};

struct EnergyNode {
  using Options = FrameOptions;
  static void describe(Spec& spec, Options& options) {
    spec.node("features.energy", Scope::segment, "Each frame's log energy, as one column.");
    describe_frames(spec, options);
  }
  Options options;
  Features operator()(const Waveform& audio) const { return log_energy(audio, options); }
};

struct RastaNode {
  struct Options {
    double pole = 0.98;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("features.rasta", Scope::segment,
              "Filters out changes too slow or too fast for speech, such as the line's response.");
    spec.inputs({"features"});
    spec.option("pole", options.pole, {0, 0.999}, "Nearer 1 keeps slower changes.");
  }
  Options options;
  Features operator()(const Features& input) const { return rasta(input, options.pole); }
};

struct DeltasNode {
  using Options = DeltaOptions;
  static void describe(Spec& spec, Options& options) {
    spec.node("features.deltas", Scope::segment, "Appends each column's slope over time.");
    spec.inputs({"features"});
    spec.option("order", options.order, {1, 2}, "2 also appends the slopes' slopes.");
    spec.option("reach_frames", options.reach_frames, {1, 10}, "Frames used on each side.");
    spec.option("keep_input", options.keep_input, "False gives the slopes alone.");
  }
  Options options;
  Features operator()(const Features& input) const { return deltas(input, options); }
};

struct WarpNode {
  struct Options {
    double window_s = 3;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("features.warp", Scope::segment,
              "Maps each column to a normal distribution, by rank in a sliding window.");
    spec.inputs({"features"});
    spec.option("window_s", options.window_s, {0.1, 60}, "The length of the window.");
  }
  Options options;
  Features operator()(const Features& input) const { return warp(input, options.window_s); }
};

struct JoinNode {
  static void describe(Spec& spec) {
    spec.node("features.join", Scope::segment, "Puts two sets of features side by side.");
    spec.inputs({"first", "second"});
  }
  Features operator()(const Features& first, const Features& second) const {
    return join(first, second);
  }
};

struct NormaliseNode {
  struct Options {
    bool variance = true;
  };
  static void describe(Spec& spec, Options& options) {
    spec.node("features.normalise", Scope::segment, "Gives each column mean 0 over the segment.");
    spec.inputs({"features"});
    spec.option("variance", options.variance, "Also give it variance 1.");
  }
  Options options;
  Features operator()(const Features& input) const {
    return normalise(input, options.variance ? Moments::mean_and_variance : Moments::mean);
  }
};

}  // namespace

void add_features_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<MfccNode>());
  registry.add(graph::node_type<PlpNode>());
  registry.add(graph::node_type<FilterbankNode>());
  registry.add(graph::node_type<EnergyNode>());
  registry.add(graph::node_type<RastaNode>());
  registry.add(graph::node_type<DeltasNode>());
  registry.add(graph::node_type<WarpNode>());
  registry.add(graph::node_type<JoinNode>());
  registry.add(graph::node_type<NormaliseNode>());
}

}  // namespace earmark::features
