// From a segment's alignment to its place among a domain's voices.
#include <algorithm>
#include <deque>

#include "graph/node.hpp"
#include "nodes/features/features.hpp"
#include "nodes/gmm/examples.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/vectors/domain.hpp"
#include "nodes/vectors/subspace.hpp"
#include "nodes/vectors/supervector.hpp"
#include "nodes/vectors/texture.hpp"

namespace earmark::vectors {
namespace {

using gmm::Positions;

Positions originals_of(const graph::Examples& examples) {
  Positions originals = gmm::all_of(examples);
  std::erase_if(originals,
                [&](std::size_t i) { return examples.segments[i]->labels.contains("copy"); });
  if (originals.empty()) graph::fail("only copies of the recordings are usable");
  return originals;
}

/// Up to `most` speakers with up to `most_each` examples. Without a speaker label, a recording and
/// its copies count as one speaker.
std::vector<Positions> speakers_in(const graph::Examples& examples, const Positions& chosen,
                                   std::size_t most, std::size_t most_each) {
  std::map<std::string, std::size_t> known;
  std::vector<Positions> all;
  for (const std::size_t i : chosen) {
    const graph::Segment& segment = *examples.segments[i];
    const std::string speaker = graph::label(segment.labels, "speaker");
    const auto [entry, is_new] =
        known.try_emplace(speaker.empty() ? "\t" + segment.name : speaker, all.size());
    if (is_new) all.emplace_back();
    all[entry->second].push_back(i);
  }
  Positions numbers(all.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = i;
  std::vector<Positions> speakers;
  for (const std::size_t i : gmm::spread(numbers, most)) {
    speakers.push_back(gmm::spread(all[i], most_each));
  }
  return speakers;
}

struct SupervectorNode {
  using Options = SupervectorOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("vector.means", graph::Scope::segment,
              "A segment as one vector: how its speech shifts each of the UBM's means.");
    spec.inputs({"alignment", "ubm"});
    spec.option("temperature", options.temperature, {0.1, 10},
                "Above 1, a frame is shared more evenly among its Gaussians.");
    spec.option("relevance", options.relevance, {0.01, 1000},
                "A Gaussian with this many frames moves half of the way.");
    spec.option("level_gaussians", options.level_gaussians,
                "Take the root of each Gaussian's shift, so that a few cannot decide a score.");
  }
  Options options;

  Embedding operator()(const gmm::Alignment& alignment, graph::Part<gmm::Ubm> ubm) const {
    return supervector(ubm->mixture(), alignment, options);
  }
};

struct CompensateNode {
  struct Options {
    int directions = 80;
  };
  using Trained = Subspace;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("vector.compensate", graph::Scope::segment,
              "Removes the directions in which one speaker's recordings differ most: the "
              "eigenchannels. It learns them from speakers with several recordings, and from the "
              "training copies of each recording.");
    spec.inputs({"embedding"});
    spec.option("directions", options.directions, {0, 1000}, "How many to remove.");
  }

  static Subspace fit(const Options& options, const graph::Examples& examples) {
    constexpr std::size_t most_rows = 8000;
    std::vector<Positions> speakers = speakers_in(examples, gmm::all_of(examples), 2000, 48);
    std::erase_if(speakers, [](const Positions& positions) { return positions.size() < 2; });
    if (speakers.empty()) {
      graph::fail("no speaker has two recordings; label the speakers, or set training.copies");
    }
    const auto count_rows = [&](std::size_t most_each) {
      std::size_t count = 0;
      for (const Positions& positions : speakers) count += std::min(positions.size(), most_each);
      return count;
    };
    std::size_t most_each = 48;
    while (count_rows(most_each) > most_rows) --most_each;

    const auto load = [&](std::size_t i) { return examples.load(i).share<Embedding>("embedding"); };
    numeric::Matrix rows(count_rows(most_each), load(0)->values.size());
    std::size_t end = 0;
    for (const Positions& positions : speakers) {
      const std::size_t begin = end;
      for (const std::size_t i : gmm::spread(positions, most_each)) {
        numeric::add_scaled(rows.row(end++), 1, load(i)->values);
      }
      std::vector<float> sum(rows.columns());
      for (std::size_t r = begin; r < end; ++r) numeric::add_scaled(sum, 1, rows.row(r));
      for (std::size_t r = begin; r < end; ++r) {
        numeric::add_scaled(rows.row(r), -1 / static_cast<float>(end - begin), sum);
      }
    }
    return principal_subspace(rows, options.directions);
  }

  Options options;
  std::shared_ptr<const Subspace> eigenchannels;

  Embedding operator()(Embedding embedding) const {
    eigenchannels->remove_from(embedding.values);
    return embedding;
  }
};

struct TextureNode {
  struct Options {};
  using Trained = Whitener;
  static void describe(graph::Spec& spec, Options& /*options*/) {
    spec.node(
        "vector.texture", graph::Scope::segment,
        "How a segment was recorded: the level and spread of its `spoken` features, before they "
        "are normalised, and of the quietest `cepstra` beside the speech, which start with c0.");
    spec.inputs({"spoken", "cepstra", "speech"});
  }

  static Whitener fit(const Options& /*options*/, const graph::Examples& examples) {
    const Positions chosen = gmm::spread(originals_of(examples), 5000);
    numeric::Matrix textures;
    for (std::size_t r = 0; r < chosen.size(); ++r) {
      const graph::Inputs inputs = examples.load(chosen[r]);
      const Embedding texture =
          raw_texture(inputs.get<features::Features>("spoken"),
                      inputs.get<features::Features>("cepstra"), inputs.get<sad::Speech>("speech"));
      if (r == 0) textures = numeric::Matrix(chosen.size(), texture.values.size());
      std::ranges::copy(texture.values, textures.row(r).begin());
    }
    return Whitener(textures);
  }

  Options options;
  std::shared_ptr<const Whitener> whiten;

  Embedding operator()(const features::Features& spoken, const features::Features& cepstra,
                       const sad::Speech& speech) const {
    return (*whiten)(raw_texture(spoken, cepstra, speech));
  }
};

struct DomainNode {
  struct Options {
    int cohort = 250;
    std::optional<double> nearest;
    double same_voice = 0.26;
  };
  using Trained = Domain;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("vector.domain", graph::Scope::segment,
              "Centres a segment on the average voice, scores it against the training cohort and "
              "against the people met in your own audio, and measures how unusual its texture is.");
    spec.inputs({"embedding", "texture"});
    spec.option("cohort", options.cohort, {2, 2000}, "The most members of the training cohort.");
    spec.option("nearest", options.nearest, {2, 2000},
                "Normalise by this many of the training cohort, as suits a network's embeddings. "
                "Without it, two thirds are used.");
    spec.option("same_voice", options.same_voice, {0, 2},
                "How alike unlabelled recordings must be to count as one voice.")
        .after_training();
  }

  static DomainExample load(const graph::Examples& examples, std::size_t i) {
    const graph::Inputs inputs = examples.load(i);
    return {inputs.get<Embedding>("embedding"), inputs.get<Embedding>("texture")};
  }

  static Domain fit(const Options& options, const graph::Examples& examples) {
    std::deque<DomainExample> recordings;
    VoiceGroups voices;
    for (const Positions& positions : speakers_in(examples, originals_of(examples), 2000, 4)) {
      voices.emplace_back();
      for (const std::size_t i : positions) {
        voices.back().push_back(&recordings.emplace_back(load(examples, i)));
      }
    }
    if (voices.size() < 2) graph::fail("a cohort needs at least two speakers");
    return {voices, static_cast<std::size_t>(options.cohort)};
  }

  static Domain refit(const Options& options, const Domain& before,
                      const graph::Examples& examples) {
    std::vector<DomainExample> recordings;
    for (const std::size_t i : gmm::spread(gmm::all_of(examples), 600)) {
      recordings.push_back(load(examples, i));
    }
    Domain domain = before.meeting(recordings, options.same_voice);
    examples.observer->note(fmt::format("Fitted to {} recordings; the cohort has about {} voices",
                                        recordings.size(), domain.people_met()));
    return domain;
  }

  Options options;
  std::shared_ptr<const Domain> domain;

  CentredEmbedding operator()(const Embedding& embedding, const Embedding& texture) const {
    return domain->place(embedding, texture, options.same_voice,
                         static_cast<std::size_t>(options.nearest.value_or(0)));
  }
};

}  // namespace

void add_vector_segment_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<SupervectorNode>());
  registry.add(graph::node_type<CompensateNode>());
  registry.add(graph::node_type<TextureNode>());
  registry.add(graph::node_type<DomainNode>());
}

}  // namespace earmark::vectors
