#include <set>

#include "graph/node.hpp"
#include "graph/parallel.hpp"
#include "nodes/adaptation/enrolment_options.hpp"
#include "nodes/gmm/examples.hpp"
#include "nodes/scoring/cohort.hpp"
#include "nodes/scoring/ports.hpp"

namespace earmark::scoring {
namespace {

struct CohortOptions {
  int models_per_gender = 120;
  double speech_s = 120;
  adaptation::Enrolment enrolment;
  Precision precision = Precision::bytes;
};

/// Chooses a cohort's models from the training examples, and enrols them.
class CohortBuilder {
 public:
  CohortBuilder(const CohortOptions& options, const graph::Examples& examples)
      : options_(options),
        examples_(examples),
        ubm_(examples.load(0).share<gmm::Ubm>("ubm")),
        sources_(examples.size()) {
    graph::for_each_block(examples.size(), 1, [&](std::size_t i, std::size_t) {
      const graph::Segment& segment = *examples.segments[i];
      if (segment.labels.contains("copy")) return;
      const std::string speaker = graph::label(segment.labels, "speaker");
      sources_[i] = {speaker.empty() ? segment.name : speaker, gmm::gender_of(segment.labels),
                     examples.load(i).get<gmm::Alignment>("alignment").seconds()};
    });
  }

  Cohort build() const {
    const auto has_own = [&](gmm::Gender gender) {
      return count_speakers(sources_, gender) >= least_gender_speakers;
    };
    std::array<std::vector<CohortRecipe>, 2> recipes;
    const bool by_gender = has_own(gmm::Gender::female) && has_own(gmm::Gender::male);
    const std::size_t wanted = options_.models_per_gender;
    for (const gmm::Gender gender : gmm::genders) {
      recipes[index(gender)] =
          by_gender ? plan(gender, wanted) : plan(gmm::Gender::unknown, 2 * wanted);
    }
    const std::size_t first = recipes[0].size();
    const std::size_t both = first + recipes[1].size();
    Cohort cohort{.by_gender = {{{0, first}, {first, both}}}};
    if (ubm_->mixtures.size() > 1) {
      for (const gmm::Gender gender : gmm::genders)
        cohort.banks.push_back(enrol(recipes[index(gender)], gender));
    }
    if (by_gender) {
      recipes[0].insert(recipes[0].end(), recipes[1].begin(), recipes[1].end());
    } else {
      examples_.observer->note(fmt::format(
          "the list's gender column does not name {} speakers of each gender, so T-norm pools the "
          "cohort's models; that widens their spread, and usually costs a little accuracy",
          least_gender_speakers));
    }
    if (ubm_->mixtures.size() == 1) {
      // One mixture serves both genders, so the one named here makes no difference.
      cohort.banks.push_back(enrol(recipes[0], gmm::Gender::female));
      if (!by_gender) cohort.by_gender[1] = cohort.by_gender[0];
    }
    report(recipes[0]);
    return cohort;
  }

 private:
  std::vector<CohortRecipe> plan(gmm::Gender gender, std::size_t models) const {
    std::vector<CohortRecipe> recipes = plan_cohort(sources_, gender, models, options_.speech_s);
    if (recipes.size() < least_cohort_models) recipes = plan_cohort(sources_, gender, models, 0);
    const std::size_t speakers = count_speakers(sources_, gender);
    if (recipes.size() < least_cohort_models || speakers < least_cohort_speakers) {
      graph::fail(
          "a cohort needs at least {} recordings from {} speakers, and the list has {} from "
          "{}; add recordings of other people",
          least_cohort_models, least_cohort_speakers, recipes.size(), speakers);
    }
    return recipes;
  }

  ModelBank enrol(const std::vector<CohortRecipe>& recipes, gmm::Gender gender) const {
    const gmm::Mixture& background = ubm_->mixture(gender);
    ModelBank bank(background, recipes.size(), options_.precision);
    graph::for_each_block(recipes.size(), 1, [&](std::size_t m, std::size_t) {
      std::vector<graph::Inputs> held;
      gmm::Alignments speech;
      for (const std::size_t i : recipes[m]) {
        speech.push_back(&held.emplace_back(examples_.load(i)).get<gmm::Alignment>("alignment"));
      }
      const auto model = adaptation::enrol(*ubm_, speech, gender, options_.enrolment);
      bank.set(m, background, model.means.shifts(background));
    });
    return bank;
  }

  void report(const std::vector<CohortRecipe>& recipes) const {
    std::set<std::string> speakers;
    std::vector<double> seconds;
    for (const CohortRecipe& recipe : recipes) {
      speakers.insert(sources_[recipe.front()].speaker);
      seconds.push_back(0);
      for (const std::size_t i : recipe) seconds.back() += sources_[i].speech_s;
    }
    std::sort(seconds.begin(), seconds.end());
    examples_.observer->note(
        fmt::format("the cohort has {} models of {} speakers, each from {:.0f} to {:.0f} s of "
                    "speech (median {:.0f} s)",
                    recipes.size(), speakers.size(), seconds.front(), seconds.back(),
                    seconds[seconds.size() / 2]));
  }

  const CohortOptions& options_;
  const graph::Examples& examples_;
  std::shared_ptr<const gmm::Ubm> ubm_;
  std::vector<CohortSource> sources_;
};

struct CohortNode {
  using Options = CohortOptions;
  using Trained = Cohort;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("score.cohort", graph::Scope::segment,
              "Scores a segment against models of the training list's speakers, for T-norm. With "
              "too few speakers each gives several models; it needs 4 recordings of 2 speakers.");
    spec.inputs({"alignment", "ubm"});
    spec.option("models_per_gender", options.models_per_gender, {least_cohort_models, 2000},
                "The most models of each gender.");
    spec.option("speech_s", options.speech_s, {0, 36000},
                "A model takes one speaker's recordings until it has this much speech, or all.");
    adaptation::describe_enrolment(spec, options.enrolment);
    spec.choice("precision", options.precision, {"bytes", "floats"},
                "How the models' means are kept. Floats are exact, larger and slower.");
  }

  static Cohort fit(const Options& options, const graph::Examples& examples) {
    return CohortBuilder(options, examples).build();
  }

  Options options;
  std::shared_ptr<const Cohort> cohort;

  CohortScores operator()(const gmm::Alignment& segment, graph::Part<gmm::Ubm> ubm) const {
    return cohort->score(*ubm, segment);
  }
};

struct RatioNode {
  static void describe(graph::Spec& spec) {
    spec.node(
        "score.ratio", graph::Scope::trial,
        "The log-likelihood ratio of model to UBM for each frame, on the UBM's top Gaussians.");
    spec.inputs({"model", "alignment"});
  }

  Score operator()(const adaptation::SpeakerModel& model, const gmm::Alignment& segment) const {
    return {model.score(segment)};
  }
};

struct TnormNode {
  struct Options {
    bool pooled = false;
    Domain domain = Domain::log_ratio;
  };

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("score.tnorm", graph::Scope::trial,
              "The deviations by which a score exceeds those of a cohort on the same segment.");
    spec.inputs({"score", "cohort", "model"});
    spec.option("pooled", options.pooled, "Use the whole cohort, and not the model's gender.");
    spec.choice(
        "domain", options.domain, {"log_ratio", "likelihood"},
        "Compare log-likelihood ratios (Hansen), or length-normalised likelihoods (Barras).");
  }

  Options options;

  Score operator()(const Score& score, const CohortScores& cohort,
                   const adaptation::SpeakerModel& model) const {
    return {cohort.normalise(score.value, options.pooled ? gmm::Gender::unknown : model.gender,
                             options.domain)};
  }
};

}  // namespace

void add_cohort_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<CohortNode>());
  registry.add(graph::node_type<RatioNode>());
  registry.add(graph::node_type<TnormNode>());
}

}  // namespace earmark::scoring
