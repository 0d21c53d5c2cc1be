// Enrolling, comparing and updating a speaker vector.
#include "graph/node.hpp"
#include "nodes/vectors/impostors.hpp"

namespace earmark::vectors {
namespace {

struct EnrolVectorNode {
  static void describe(graph::Spec& spec) {
    spec.node("vector.enrol", graph::Scope::model,
              "A speaker as the sum of their segments, each weighed by its amount of speech.");
    spec.inputs({"voice"});
  }

  SpeakerVector operator()(graph::Each<CentredEmbedding> voices) const {
    SpeakerVector speaker;
    for (std::size_t i = 0; i < voices.size(); ++i) speaker.add(voices[i], {1, true});
    return speaker;
  }
};

struct AdaptVectorNode {
  static void describe(graph::Spec& spec) {
    spec.node("vector.adapt", graph::Scope::trial,
              "Adds a segment to a speaker, times the gate's weight. A segment that a key or a "
              "person has confirmed also goes into the anchor that gates compare with.");
    spec.inputs({"model", "voice", "weight"});
  }

  SpeakerVector operator()(SpeakerVector speaker, const CentredEmbedding& voice,
                           graph::Weight weight) const {
    speaker.add(voice, weight);
    return speaker;
  }
};

struct CompareNode {
  struct Options {};
  using Trained = ImpostorSpread;
  static void describe(graph::Spec& spec, Options& /*options*/) {
    spec.node(
        "vector.compare", graph::Scope::trial,
        "The cosine of a segment with a speaker's anchor and with their adapted sum, each "
        "normalised by both sides' scores: against their neighbours among the people met, where "
        "those were recorded alike, and otherwise against the training cohort.");
    spec.inputs({"model", "voice", "domain"});
  }

  static ImpostorSpread calibrate(const Options& /*options*/,
                                  const graph::Development& development) {
    std::vector<KnownTrial> known;
    for (const auto& trial : development.run(graph::Feedback::off, {})) {
      const Comparison comparison = trial.inputs.get<SpeakerVector>("model").compare(
          trial.inputs.get<CentredEmbedding>("voice"));
      known.push_back({comparison, comparison.anchor_score, trial.is_target});
    }
    return ImpostorSpread(known);
  }

  Options options;
  std::shared_ptr<const ImpostorSpread> calibrated;

  Comparison operator()(const SpeakerVector& speaker, const CentredEmbedding& voice,
                        graph::Part<Domain> domain) const {
    Comparison comparison = speaker.compare(voice);
    if (!calibrated) return comparison;
    if (const auto& scores = comparison.by_neighbours) {
      const ImpostorScale given{neighbour_options.low_score, neighbour_options.high_score};
      const ImpostorScale wanted = calibrated->scale_at(comparison.reliability);
      comparison.anchor_score = given.moved(scores->anchor, wanted);
      comparison.adapted_score = given.moved(scores->adapted, wanted);
    } else if (domain->impostors) {
      const ImpostorScale wanted = calibrated->scale_at(domain->impostors->reliability);
      for (double* score : {&comparison.anchor_score, &comparison.adapted_score}) {
        *score = domain->impostors->carry(*score, voice.is_member, wanted);
      }
    }
    return comparison;
  }
};

}  // namespace

void add_vector_model_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<EnrolVectorNode>());
  registry.add(graph::node_type<AdaptVectorNode>());
  registry.add(graph::node_type<CompareNode>());
}

}  // namespace earmark::vectors
