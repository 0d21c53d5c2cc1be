#include <map>

#include "graph/node.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/embedding.hpp"
#include "nodes/vectors/within_speaker.hpp"

namespace earmark::vectors {
namespace {

/// The examples' embeddings as rows, a matrix for each value that `key` gives a segment.
std::vector<numeric::Matrix> embeddings_by(const graph::Examples& examples, const auto& key) {
  std::map<std::string, std::vector<std::size_t>> positions;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    positions[key(*examples.segments[i])].push_back(i);
  }
  std::vector<numeric::Matrix> groups;
  for (const auto& [name, members] : positions) {
    numeric::Matrix& rows = groups.emplace_back();
    for (std::size_t r = 0; r < members.size(); ++r) {
      const auto embedding = examples.load(members[r]).template share<Embedding>("embedding");
      if (r == 0) rows = numeric::Matrix(members.size(), embedding->values.size());
      std::ranges::copy(embedding->values, rows.row(r).begin());
    }
  }
  return groups;
}

struct WhitenNode {
  struct Options {
    double shrinkage = 0.65;
    std::string nuisance_label = "band";
  };
  using Trained = numeric::Matrix;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("vector.whiten", graph::Scope::segment,
              "For embeddings of a few hundred values: shrinks the directions in which one "
              "speaker's recordings differ (WCCN). It learns them from speakers with several "
              "recordings, and from the training copies of each recording.");
    spec.inputs({"embedding"});
    spec.option("shrinkage", options.shrinkage, {0.01, 1},
                "Less trusts the training list more. At 1 no direction is shrunk.");
    spec.option("nuisance_label", options.nuisance_label,
                "A column of the training list that names kinds of audio, such as telephone and "
                "wide-band. The directions between the kinds' average embeddings are removed.");
  }
  static numeric::Matrix fit(const Options& options, const graph::Examples& examples) {
    constexpr std::size_t most_values = 2048;
    if (const std::size_t size = examples.load(0).get<Embedding>("embedding").values.size();
        size > most_values) {
      graph::fail("it takes up to {} values, not {}; use vector.compensate", most_values, size);
    }
    const auto speaker_of = [](const graph::Segment& segment) {
      const std::string speaker = graph::label(segment.labels, "speaker");
      return speaker.empty() ? "\t" + segment.name : speaker;
    };
    const auto kind_of = [&](const graph::Segment& segment) {
      return graph::label(segment.labels, options.nuisance_label);
    };
    std::vector<std::vector<float>> centres;
    for (const numeric::Matrix& kind : embeddings_by(examples, kind_of)) {
      std::vector<float>& centre = centres.emplace_back(kind.columns());
      for (std::size_t r = 0; r < kind.rows(); ++r) {
        numeric::add_scaled(centre, 1 / static_cast<float>(kind.rows()), kind.row(r));
      }
    }
    return merging_centres(
        within_speaker_whitening(embeddings_by(examples, speaker_of), options.shrinkage), centres);
  }
  Options options;
  std::shared_ptr<const numeric::Matrix> transform;
  Embedding operator()(const Embedding& embedding) const {
    return {numeric::multiply(*transform, embedding.values), embedding.speech_s};
  }
};

}  // namespace

void add_whitening_node(graph::Registry& registry) { registry.add(graph::node_type<WhitenNode>()); }

}  // namespace earmark::vectors
