// From a comparison to a likelihood ratio, a gate's weight and a decision.
#include <algorithm>
#include <cmath>

#include "graph/node.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/scoring/ports.hpp"
#include "nodes/vectors/worst_case.hpp"

namespace earmark::vectors {
namespace {

using graph::Feedback;
using scoring::Familiar;
using scoring::Score;

template <class T>
std::shared_ptr<const T> calibrated(std::shared_ptr<const T> part) {
  if (!part) graph::fail("it is not calibrated; run 'earmark calibrate' with development trials");
  return part;
}

/// Where a known trial's score comes from.
enum class Scored { by_anchor, at_port };

std::vector<KnownTrial> known_trials(const graph::Development& development, Scored scored,
                                     std::initializer_list<Feedback> runs,
                                     const graph::Labels& labels = {}) {
  std::vector<KnownTrial> known;
  for (const Feedback feedback : runs) {
    for (const auto& trial : development.run(feedback, labels)) {
      const auto& comparison = trial.inputs.get<Comparison>("comparison");
      known.push_back({comparison,
                       scored == Scored::by_anchor ? comparison.anchor_score
                                                   : trial.inputs.get<Score>("score").value,
                       trial.is_target});
    }
  }
  return known;
}

struct WorstCaseNode {
  struct Options {
    int conditions = 5;
    int percent = 100;
  };
  using Trained = WorstCase;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("vector.worst_case", graph::Scope::trial,
              "Adds what a comparison is worth if both recordings share a distortion, which gates "
              "and chances then go by unless the voice has neighbours. Calibration has "
              "`line.simulate` put the development audio through each distortion.");
    spec.inputs({"comparison", "voice"});
    spec.option("conditions", options.conditions, {1, 5},
                "How many to try, of clipping, noise, a room, half speed and a narrow band.");
    spec.option("percent", options.percent, {1, 100},
                "How much of the development audio to distort; less is quicker.");
  }

  static WorstCase calibrate(const Options& options, const graph::Development& development) {
    std::vector<DistortedTrials> distorted;
    for (int condition = 1; condition <= options.conditions; ++condition) {
      const auto run = development.run(
          Feedback::off, {{"distortion", std::to_string(condition)},
                          {"percent_skipped", std::to_string(100 - options.percent)}});
      auto& [trials, mean] = distorted.emplace_back();
      for (const auto& trial : run) {
        const auto& comparison = trial.inputs.get<Comparison>("comparison");
        trials.push_back({comparison, comparison.anchor_score, trial.is_target});
        const std::vector<float>& scores =
            trial.inputs.get<CentredEmbedding>("voice").cohort_scores;
        mean.resize(scores.size());
        numeric::add_scaled(mean, 1 / static_cast<float>(run.size()), scores);
      }
    }
    return {known_trials(development, Scored::by_anchor, {Feedback::off}), distorted};
  }

  WorstCaseNode(Options /*options*/, std::shared_ptr<const WorstCase> part)
      : allow(calibrated(std::move(part))) {}

  std::shared_ptr<const WorstCase> allow;

  Comparison operator()(const Comparison& comparison, const CentredEmbedding& voice) const {
    return (*allow)(comparison, voice);
  }
};

struct NoveltyLimit {
  double value = 0;
  void fields(auto& visit) { visit(value); }
};

struct FamiliarNode {
  struct Options {
    double unfamiliar_share = 0.01;
  };
  using Trained = NoveltyLimit;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node(
        "vector.familiar", graph::Scope::trial,
        "Whether a trial's audio is like the training audio, or like its neighbours' among the "
        "people met.");
    spec.inputs({"comparison"});
    spec.option("unfamiliar_share", options.unfamiliar_share, {0, 0.5},
                "The share of development trials that calibration leaves outside.");
  }
  static NoveltyLimit calibrate(const Options& options, const graph::Development& development) {
    std::vector<double> novelties;
    for (const KnownTrial& trial : known_trials(development, Scored::by_anchor, {Feedback::off})) {
      novelties.push_back(trial.comparison.novelty);
    }
    return {quantile(novelties, 1 - options.unfamiliar_share)};
  }

  FamiliarNode(Options /*options*/, std::shared_ptr<const NoveltyLimit> part)
      : limit(calibrated(std::move(part))->value) {}
  double limit;

  Familiar operator()(const Comparison& comparison) const {
    return {comparison.by_neighbours || comparison.novelty <= limit};
  }
};

struct AnchoredGateNode {
  struct Options {
    double prior = 0.03;
    double least_weight = 0.05;
  };
  using Trained = LikelihoodRatio;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node(
        "gate.anchored", graph::Scope::trial,
        "The probability that the segment is the speaker, judged by the anchor alone so that "
        "one impostor cannot pull in the next. It is 0 on unfamiliar audio and for a model that "
        "seems to be many people, and never 1.");
    spec.inputs({"comparison", "familiar"});
    spec.option("prior", options.prior, {1e-6, 0.999}, "The probability before the score is seen.");
    spec.option("least_weight", options.least_weight, {0, 1}, "A smaller weight becomes 0.");
  }
  static LikelihoodRatio calibrate(const Options& /*options*/,
                                   const graph::Development& development) {
    return LikelihoodRatio(known_trials(development, Scored::by_anchor, {Feedback::off}));
  }

  AnchoredGateNode(Options given, std::shared_ptr<const LikelihoodRatio> part)
      : options(given), ratio(calibrated(std::move(part))) {}
  Options options;
  std::shared_ptr<const LikelihoodRatio> ratio;

  graph::Weight operator()(const Comparison& comparison, Familiar familiar) const {
    const double odds_against =
        (1 - options.prior) / options.prior *
        std::exp(-(*ratio)(comparison.safe(comparison.anchor_score), comparison));
    const double posterior = std::min(1 / (1 + odds_against), 0.99);
    return {familiar.value && !comparison.is_many_people && posterior >= options.least_weight
                ? posterior
                : 0};
  }
};

struct SteadyScoreNode {
  struct Options {
    bool correct_drift = true;
  };
  using Trained = DriftCorrection;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("score.steady", graph::Scope::trial,
              "Joins a comparison's two scores, and takes out the rise that adaptation gives to "
              "impostors' scores. Declare it after the gate, which its calibration runs.");
    spec.inputs({"comparison"});
    spec.option("correct_drift", options.correct_drift,
                "False, like an uncalibrated system, gives the adapted score as it is.");
  }
  static DriftCorrection calibrate(const Options& /*options*/,
                                   const graph::Development& development) {
    return DriftCorrection(
        known_trials(development, Scored::by_anchor, {Feedback::off, Feedback::gated}));
  }

  Options options;
  std::shared_ptr<const DriftCorrection> correct;

  Score operator()(const Comparison& comparison) const {
    return {correct && options.correct_drift ? (*correct)(comparison) : comparison.adapted_score};
  }
};

struct RatioNode {
  struct Options {};
  using Trained = LikelihoodRatio;
  static void describe(graph::Spec& spec, Options& /*options*/) {
    spec.node("score.llr", graph::Scope::trial,
              "A score as a natural-log likelihood ratio, allowing for the amount of speech.");
    spec.inputs({"score", "comparison"});
  }
  static LikelihoodRatio calibrate(const Options& /*options*/,
                                   const graph::Development& development) {
    return LikelihoodRatio(
        known_trials(development, Scored::at_port, {Feedback::off, Feedback::gated}));
  }

  RatioNode(Options /*options*/, std::shared_ptr<const LikelihoodRatio> part)
      : ratio(calibrated(std::move(part))) {}
  std::shared_ptr<const LikelihoodRatio> ratio;

  Score operator()(Score score, const Comparison& comparison) const {
    return {(*ratio)(score.value, comparison)};
  }
};

struct ConditionalChanceNode {
  struct Options {
    int conditions = 4;
  };
  using Trained = ImpostorChance;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("chance.conditional", graph::Scope::trial,
              "The chance that an impostor scores this high, given the amounts of speech and of "
              "adaptation. On unfamiliar audio it is the chance in the worst of several strange "
              "conditions, which `line.simulate` puts the development audio through. After "
              "`vector.worst_case` it needs none.");
    spec.inputs({"score", "comparison", "familiar"});
    spec.option("conditions", options.conditions, {0, 100}, "How many strange conditions to try.");
  }
  static ImpostorChance calibrate(const Options& options, const graph::Development& development) {
    ImpostorChance chance(
        known_trials(development, Scored::at_port, {Feedback::off, Feedback::gated}));
    for (int condition = 1; condition <= options.conditions; ++condition) {
      chance.allow_for(known_trials(development, Scored::at_port, {Feedback::off},
                                    {{"strange_condition", std::to_string(condition)}}));
    }
    return chance;
  }

  ConditionalChanceNode(Options /*options*/, std::shared_ptr<const ImpostorChance> part)
      : chance(calibrated(std::move(part))) {}
  std::shared_ptr<const ImpostorChance> chance;

  scoring::Chance operator()(Score score, const Comparison& comparison, Familiar familiar) const {
    return {(*chance)(comparison.safe(score.value), comparison, familiar.value)};
  }
};

struct RateDecisionNode {
  struct Options {
    double false_alarm_rate = 0.01;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("decide.rate", graph::Scope::trial,
              "A match when an impostor would seldom score so high. Otherwise no-match, or unsure "
              "on unfamiliar audio.");
    spec.inputs({"chance", "familiar"});
    spec.option("false_alarm_rate", options.false_alarm_rate, {1e-12, 1}, "For one comparison.");
  }
  Options options;

  scoring::Decision operator()(scoring::Chance chance, const Familiar* familiar) const {
    if (chance.value <= options.false_alarm_rate) return {scoring::Verdict::match};
    return {familiar == nullptr || familiar->value ? scoring::Verdict::no_match
                                                   : scoring::Verdict::unsure};
  }
};

}  // namespace

void add_vector_calibrated_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<WorstCaseNode>());
  registry.add(graph::node_type<FamiliarNode>());
  registry.add(graph::node_type<AnchoredGateNode>());
  registry.add(graph::node_type<SteadyScoreNode>());
  registry.add(graph::node_type<RatioNode>());
  registry.add(graph::node_type<ConditionalChanceNode>());
  registry.add(graph::node_type<RateDecisionNode>());
}

}  // namespace earmark::vectors
