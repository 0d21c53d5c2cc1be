#include "graph/node.hpp"
#include "nodes/neural/diarization.hpp"

namespace earmark::neural {
namespace {

void describe_precision(graph::Spec& spec, Precision& precision) {
  spec.choice("precision", precision, {"fastest", "exact"},
              "The fastest is bfloat16 on a CPU that has it. Exact is float32.")
      .after_training();
}

struct SegmentNode {
  struct Options : SegmentationOptions {
    std::string network = "segmentation.onnx";
  };
  using Trained = Segmenter;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("neural.segment", graph::Scope::recording,
              "Finds changes of talker and overlapping talk with a segmentation network. Training "
              "notes what the network computes, and the system then refuses any other.");
    spec.inputs({"audio", "speech"});
    spec.option("network", options.network,
                "An ONNX file of pyannote's segmentation-3.0, as sherpa-onnx exports it. If it is "
                "not there, a file of that name in the models folder is used.");
    spec.option("reach_s", options.reach_s, {0, 900},
                "Audio that is further than this from `speech` is skipped, except in gaps of up to "
                "3 s.")
        .after_training();
    describe_precision(spec, options.precision);
  }

  static Segmenter fit(const Options& options, const graph::Examples& /*examples*/) {
    return Segmenter(options.network);
  }

  Options options;
  std::shared_ptr<const Segmenter> segmenter;

  Segmentation operator()(const audio::Waveform& audio, const sad::Speech& speech) const {
    return segmenter->segment(audio, speech, options);
  }
};

struct DiarizeNode {
  using Options = DiarizationOptions;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("neural.diarize", graph::Scope::recording,
              "Tells talkers apart by clustering a network's embeddings of the utterances on "
              "which the segmentation and the `guide` agree. Overlapping talk is not embedded.");
    spec.inputs({"audio", "speech", "segmentation", "guide", "embedder"});
    spec.option("speakers", options.speakers, {0, 100},
                "How many talkers each window has, or 0 to find out.");
    spec.option("same_talker_telephone", options.same_talker_telephone, {0, 2},
                "How alike two clusters of telephone speech must be to merge. More gives more "
                "talkers.");
    spec.option("same_talker_wide_band", options.same_talker_wide_band, {0, 2},
                "The same for wide-band speech.");
    spec.option("guide_weight", options.guide_weight, {0, 0.9},
                "The share of that likeness that is the guide's opinion.");
    spec.option("longest_utterance_s", options.utterances.longest_s, {1, 60},
                "Longer speech is cut at a pause, in case the talker changes there.");
    spec.option("longest_pause_s", options.turns.longest_pause_s, {0, 60},
                "A longer pause ends a turn.");
    spec.option("reuse_embeddings", options.reuse_embeddings,
                "Voiceprints are averaged from these embeddings. Otherwise each talker's speech is "
                "embedded again, which takes over twice as long.");
    describe_precision(spec, options.embedding.precision);
  }

  Options options;

  diarization::Diarization operator()(const audio::Waveform& audio, const sad::Speech& speech,
                                      const Segmentation& segmentation,
                                      const diarization::Diarization& guide,
                                      graph::Part<Embedder> embedder) const {
    return diarize(audio, speech, segmentation, guide, *embedder, options);
  }
};

}  // namespace

void add_neural_diarization_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<SegmentNode>());
  registry.add(graph::node_type<DiarizeNode>());
}

}  // namespace earmark::neural
