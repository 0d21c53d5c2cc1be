#include "nodes/diarization/reuse.hpp"

#include <memory>
#include <optional>

#include "nodes/vectors/embedding.hpp"

namespace earmark::diarization {
namespace {

/// Less of a segment's time may be only the edges of utterances whose bulk is elsewhere.
constexpr double least_embedded_share = 0.25;

/// The segment node whose trained part a recording node takes, and which gives an embedding.
std::optional<std::size_t> shared_embedding_node(const graph::Pipeline& pipeline) {
  for (const graph::Node& node : pipeline.nodes) {
    if (node.scope() != graph::Scope::recording) continue;
    for (const std::optional<std::size_t>& input : node.inputs) {
      if (input && pipeline.nodes[*input].scope() == graph::Scope::segment &&
          *pipeline.nodes[*input].type->output == *graph::type_of<vectors::Embedding>()) {
        return input;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

graph::Values reused_values(const Talker& talker, const Turns& turns,
                            const graph::Pipeline& pipeline) {
  Cluster pooled;
  for (const EmbeddedSpeech& utterance : talker.utterances) {
    const double shared_s =
        seconds_of(utterance.turns) - seconds_of(without(utterance.turns, turns));
    std::vector<float> weighted = utterance.embedding;
    for (float& value : weighted) value *= static_cast<float>(shared_s);
    pooled.add(weighted, shared_s);
  }
  const std::optional<std::size_t> node = shared_embedding_node(pipeline);
  if (!node || pooled.seconds <= least_embedded_share * seconds_of(turns)) return {};
  vectors::scale_to_unit_length(pooled.sum);
  graph::Values values(pipeline.nodes.size());
  values[*node] =
      std::make_shared<vectors::Embedding>(vectors::Embedding{pooled.sum, pooled.seconds});
  return values;
}

}  // namespace earmark::diarization
