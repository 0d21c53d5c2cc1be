// Nodes that turn a score into a decision, a weight or a chance, as development trials taught them.
#include <cmath>

#include "graph/node.hpp"
#include "nodes/scoring/metrics.hpp"
#include "nodes/scoring/ports.hpp"
#include "nodes/scoring/score_curves.hpp"

namespace earmark::scoring {
namespace {

/// Development scores at the port `score`, without adaptation.
struct UnadaptedScores {
  explicit UnadaptedScores(const graph::Development& development) {
    for (const graph::DevelopmentTrial& trial : development.run(graph::Feedback::off, {})) {
      (trial.is_target ? targets : impostors).push_back(trial.inputs.get<Score>("score").value);
    }
  }
  std::vector<double> targets;
  std::vector<double> impostors;
};

struct MinCostThreshold {
  static constexpr std::string_view port_name = "threshold";
  double value = 0;
  void fields(auto& visit) { visit(value); }
};

/// What the two threshold nodes share.
struct ThresholdNode {
  struct Options {
    std::optional<double> threshold;
  };
  using Trained = MinCostThreshold;

  static void describe_as(const char* type, const char* help, graph::Spec& spec, Options& options) {
    spec.node(type, graph::Scope::trial, help);
    spec.inputs({"score"});
    spec.option("threshold", options.threshold, {-1e6, 1e6},
                "Used in place of the calibrated one, where the development set's DCF is least.")
        .after_training();
  }

  static MinCostThreshold calibrate(const Options& /*options*/,
                                    const graph::Development& development) {
    const UnadaptedScores scores(development);
    return {Tradeoff(scores.targets, scores.impostors).min_dcf().threshold};
  }

  ThresholdNode(const Options& options, const std::shared_ptr<const Trained>& calibrated)
      : threshold(options.threshold) {
    if (!threshold && calibrated) threshold = calibrated->value;
  }

  std::optional<double> threshold;
};

struct ThresholdGateNode : ThresholdNode {
  static void describe(graph::Spec& spec, Options& options) {
    describe_as("gate.threshold", "Lets a model learn from a segment that reaches a threshold.",
                spec, options);
  }

  ThresholdGateNode(const Options& options, const std::shared_ptr<const Trained>& calibrated)
      : ThresholdNode(options, calibrated) {
    if (threshold) return;
    graph::fail(
        "adaptation needs a threshold, and this system has none; run `earmark calibrate` "
        "on development trials, or set the gate's threshold option");
  }

  graph::Weight operator()(const Score& score) const {
    return {score.value >= *threshold ? 1.0 : 0.0};
  }
};

struct ThresholdDecisionNode : ThresholdNode {
  static void describe(graph::Spec& spec, Options& options) {
    describe_as("decide.threshold",
                "A match when the score reaches a threshold; unsure without one.", spec, options);
  }

  using ThresholdNode::ThresholdNode;

  Decision operator()(const Score& score) const {
    if (!threshold) return {Verdict::unsure};
    return {score.value >= *threshold ? Verdict::match : Verdict::no_match};
  }
};

struct PosteriorGateNode {
  struct Options {
    std::optional<double> prior;
    double min_posterior = 0.1;
  };
  using Trained = TargetPosterior;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("gate.posterior", graph::Scope::trial,
              "Weighs a segment by P(target | score), from histograms of development scores.");
    spec.inputs({"score"});
    spec.option("prior", options.prior, {1e-6, 1 - 1e-6},
                "The share of trials that are targets; by default, the development set's.")
        .after_training();
    spec.option("min_posterior", options.min_posterior, {0, 1}, "A less likely segment is skipped.")
        .after_training();
  }

  static TargetPosterior calibrate(const Options& /*options*/,
                                   const graph::Development& development) {
    const UnadaptedScores scores(development);
    return {scores.targets, scores.impostors};
  }

  PosteriorGateNode(const Options& chosen, std::shared_ptr<const Trained> calibrated)
      : options(chosen), posterior(std::move(calibrated)) {
    if (posterior) return;
    graph::fail(
        "soft adaptation needs to know how targets and impostors score; run `earmark "
        "calibrate` on development trials");
  }

  Options options;
  std::shared_ptr<const Trained> posterior;

  graph::Weight operator()(const Score& score) const {
    if (!std::isfinite(score.value)) return {0};
    const double chance =
        posterior->at(score.value, options.prior.value_or(posterior->share_of_targets()));
    return {chance >= options.min_posterior ? chance : 0};
  }
};

struct TailChanceNode {
  struct Options {};
  using Trained = ImpostorTail;

  static void describe(graph::Spec& spec, Options& /*options*/) {
    spec.node("chance.tail", graph::Scope::trial,
              "The chance that an impostor scores this high, from the development impostors' "
              "scores. Until it is calibrated, it takes them to be standard normal.");
    spec.inputs({"score"});
  }

  static ImpostorTail calibrate(const Options& /*options*/, const graph::Development& development) {
    return ImpostorTail(UnadaptedScores(development).impostors);
  }

  Options options;
  std::shared_ptr<const Trained> tail;

  Chance operator()(const Score& score) const {
    return {tail ? tail->at(score.value) : normal_tail(score.value)};
  }
};

}  // namespace

void add_calibrated_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<ThresholdGateNode>());
  registry.add(graph::node_type<ThresholdDecisionNode>());
  registry.add(graph::node_type<PosteriorGateNode>());
  registry.add(graph::node_type<TailChanceNode>());
}

}  // namespace earmark::scoring
