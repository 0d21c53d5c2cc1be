#include "graph/node.hpp"
#include "nodes/neural/embedder.hpp"

namespace earmark::neural {
namespace {

struct EmbedNode {
  struct Options : EmbeddingOptions {
    std::string network = "campplus.onnx";
  };
  using Trained = Embedder;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("neural.embed", graph::Scope::segment,
              "A segment's speech as a neural network's speaker embedding. Training notes what the "
              "network computes, and the system then refuses any other.");
    spec.inputs({"audio", "speech"});
    spec.option("network", options.network,
                "An ONNX file from 3D-Speaker or WeSpeaker, as sherpa-onnx exports them. If it is "
                "not there, a file of that name in the models folder is used.");
    spec.option("chunk_s", options.chunk_s, {2, 120},
                "Longer speech is cut into even chunks, whose embeddings are averaged.")
        .after_training();
    spec.option("most_speech_s", options.most_speech_s, {2, 14400},
                "Of more speech, only this much is used, taken from all over the segment.")
        .after_training();
    spec.choice("precision", options.precision, {"fastest", "exact"},
                "The fastest is bfloat16 on a CPU that has it. Exact is float32.")
        .after_training();
  }
  static Embedder fit(const Options& options, const graph::Examples& /*examples*/) {
    return Embedder(options.network);
  }
  Options options;
  std::shared_ptr<const Embedder> embedder;
  vectors::Embedding operator()(const audio::Waveform& audio, const sad::Speech* speech) const {
    return embedder->embed(audio, speech, options);
  }
};

}  // namespace

void add_neural_embedding_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<EmbedNode>());
}

}  // namespace earmark::neural
