#include "graph/node.hpp"
#include "nodes/features/features.hpp"
#include "nodes/gmm/examples.hpp"
#include "nodes/gmm/ubm.hpp"

namespace earmark::gmm {
namespace {

struct Align {
  struct Options {
    int gaussians = 2048;
    int top = 5;
    Search search = Search::exact;
    bool per_gender = false;
    int passes = 6;
    double variance_floor = 0.01;
    double max_hours = 20;
  };
  using Trained = Ubm;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("gmm.align", graph::Scope::segment,
              "Finds each frame's most likely Gaussians in a universal background model (UBM).");
    spec.inputs({"features"});
    spec.option("gaussians", options.gaussians, {1, most_gaussians}, "The UBM's size.");
    spec.option("top", options.top, {1, most_top}, "Gaussians kept for each frame.")
        .after_training();
    describe_search(spec, options.search);
    spec.option("per_gender", options.per_gender, "Train a UBM for each gender.");
    spec.option("passes", options.passes, {1, 100}, "Passes of EM at the full size.");
    spec.option("variance_floor", options.variance_floor, {1e-4, 1},
                "The least variance, as a share of the overall one.");
    spec.option("max_hours", options.max_hours, {0.01, 10000},
                "Speech to train on; more is thinned evenly.");
  }

  static Ubm fit(const Options& options, const graph::Examples& examples) {
    std::array<Positions, 3> by_gender;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      by_gender[index(gender_of(examples.segments[i]->labels))].push_back(i);
    }
    const bool has_both = !by_gender[0].empty() && !by_gender[1].empty();
    if (options.per_gender && has_both) return fit_each_gender(options, examples, by_gender);
    if (options.per_gender) {
      examples.observer->note(
          "the list's gender column does not name both genders, so one UBM serves everybody and "
          "each voice has fewer Gaussians near it");
    }
    Ubm ubm{{train(options, examples, all_of(examples), "UBM")}};
    if (!has_both) return ubm;
    constexpr std::size_t gender_frames = 100000;
    for (const Gender gender : genders) {
      const Recordings speech = features_of(examples, spread(by_gender[index(gender)], 500));
      if (speech.frames() == 0) return {ubm.mixtures};
      const Statistics statistics =
          expectation(ubm.mixture(), Recordings(speech.sample(gender_frames)), 5);
      ubm.gender_models.emplace_back(ubm.mixture(), map_shifts(statistics, 16));
    }
    return ubm;
  }

  static Ubm fit_each_gender(const Options& options, const graph::Examples& examples,
                             const std::array<Positions, 3>& by_gender) {
    if (const std::size_t left_out = by_gender[index(Gender::unknown)].size(); left_out > 0) {
      examples.observer->note(
          fmt::format("{} recordings have no gender, and train neither UBM", left_out));
    }
    Ubm ubm;
    for (const Gender gender : genders) {
      ubm.mixtures.push_back(train(options, examples, by_gender[index(gender)],
                                   fmt::format("{} UBM", name_of(gender))));
    }
    return ubm;
  }

  static Mixture train(const Options& options, const graph::Examples& examples,
                       const Positions& chosen, const std::string& name) {
    Training training =
        training_for(examples, name + ": EM passes", options.gaussians, options.max_hours);
    training.passes = options.passes;
    training.variance_floor = options.variance_floor;
    try {
      return train_mixture(features_of(examples, chosen), training);
    } catch (const std::runtime_error& error) {
      graph::fail("{}: {}", name, error.what());
    }
  }

  Options options;
  std::shared_ptr<const Ubm> ubm;

  Alignment operator()(const features::Features& features) const {
    if (features.frames.rows() == 0) graph::fail<graph::NothingToUse>("no speech was found");
    return ubm->align(features.frames, options.top, features.shift_s, options.search);
  }
};

}  // namespace

void add_gmm_nodes(graph::Registry& registry) { registry.add(graph::node_type<Align>()); }

}  // namespace earmark::gmm
