#include "graph/node.hpp"
#include "nodes/adaptation/enrolment_options.hpp"
#include "nodes/gmm/examples.hpp"

namespace earmark::adaptation {
namespace {

void describe_posteriors(graph::Spec& spec, Posteriors& posteriors) {
  spec.choice("posteriors", posteriors, {"top", "full"},
              "Share each frame among the UBM's top Gaussians, or among all of them.");
}

struct MapEnrolNode {
  struct Options {
    Enrolment enrolment;
    double min_speech_s = 0.2;
  };

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("map.enrol", graph::Scope::model,
              "Makes a speaker's model by MAP adaptation of the UBM's means. A gender that the "
              "lists do not give is inferred from the speech.");
    spec.inputs({"alignment", "ubm"});
    describe_enrolment(spec, options.enrolment);
    spec.option("min_speech_s", options.min_speech_s, {0, 3600}, "Less speech is refused.");
  }

  Options options;

  SpeakerModel operator()(graph::Each<gmm::Alignment> segments, graph::Part<gmm::Ubm> ubm,
                          const graph::Model& model) const {
    gmm::Alignments speech;
    double seconds = 0;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      speech.push_back(&segments[i]);
      seconds += segments[i].seconds();
    }
    if (seconds > 0 && seconds < options.min_speech_s) {
      graph::fail<graph::NothingToUse>(
          "too short: {:.2f} s of speech was found, and enrolment needs {} s", seconds,
          options.min_speech_s);
    }
    return enrol(*ubm, speech, gmm::gender_of(model.labels), options.enrolment);
  }
};

struct MapAdaptNode {
  using Options = Update;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("map.adapt", graph::Scope::trial,
              "Moves a model's means towards a test segment, by as much as a gate allows.");
    spec.inputs({"model", "alignment", "weight", "ubm"});
    spec.choice("factor", options.factor, {"relevance", "frame_quotient", "frame_ratio"},
                "How far a mean moves, in Hansen's numbering: 1, n / (n + relevance); 2, the "
                "segment's frames over the model's; 3 and 4, the segment's share of both.");
    spec.option("relevance", options.relevance, {0.01, 1e6}, "Hansen's r, and Barras's tau.");
    spec.option("clamp", options.clamp, {0, 1},
                "The limits of frame_ratio: [0, 1] is factor 3, and [0.1, 0.5] factor 4.");
    spec.option(
        "min_count", options.min_count, {0, 1e6},
        "Under factors 2-4, a Gaussian that saw fewer frames stays; 0 is the paper's rule.");
    describe_posteriors(spec, options.posteriors);
  }

  Options options;

  SpeakerModel operator()(const SpeakerModel& model, const gmm::Alignment& segment,
                          const graph::Weight& weight, graph::Part<gmm::Ubm> ubm) const {
    return adapt(*ubm, model, segment, weight.value, options);
  }
};

}  // namespace

void describe_enrolment(graph::Spec& spec, Enrolment& enrolment) {
  spec.option("relevance", enrolment.relevance, {0.01, 1e6},
              "The count at which a mean is halfway from the UBM's to the speech's.");
  spec.option("iterations", enrolment.iterations, {1, 100}, "Passes of EM.");
  describe_posteriors(spec, enrolment.posteriors);
}

void add_map_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<MapEnrolNode>());
  registry.add(graph::node_type<MapAdaptNode>());
}

}  // namespace earmark::adaptation
