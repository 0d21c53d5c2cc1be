#include <cmath>
#include <filesystem>
#include <set>

#include "graph/files.hpp"
#include "graph/node.hpp"
#include "nodes/audio/source.hpp"
#include "nodes/gmm/examples.hpp"
#include "nodes/lists/rttm.hpp"
#include "nodes/sad/hmm.hpp"

namespace earmark::sad {
namespace {

audio::Source source_in(const graph::Segment& segment) {
  const auto* given = std::any_cast<audio::Source>(&segment.source);
  return given != nullptr ? *given : audio::Source{.path = segment.name};
}

/// The RTTM files that training segments name, each read once.
class ReferenceLabels {
 public:
  ReferenceLabels(const graph::Examples& examples, const gmm::Positions& chosen) {
    for (const std::size_t i : chosen) {
      const std::string path = graph::label(examples.segments[i]->labels, "rttm");
      audio_of_[path].insert(source_in(*examples.segments[i]).path);
      if (path.empty() || files_.contains(path)) continue;
      auto& recordings = files_[path];
      const lists::ListText text{path, graph::read_file(path, lists::max_list_bytes)};
      for (const auto& turn : lists::parse_rttm(text)) recordings[turn.file].push_back(turn);
    }
  }

  /// Replaces the example's labels, if its segment names an RTTM file.
  void apply(const graph::Segment& segment, HmmExample& example) const {
    const auto file = files_.find(graph::label(segment.labels, "rttm"));
    if (file == files_.end()) return;
    const audio::Source source = source_in(segment);
    const std::filesystem::path path = source.path;
    const Turns* turns = nullptr;
    for (const std::string& name : {path.stem().string(), path.filename().string(), segment.name}) {
      if (const auto found = file->second.find(name); found != file->second.end())
        turns = &found->second;
    }
    // A single file id serves a single recording.
    if (file->second.size() == 1 && audio_of_.at(file->first).size() == 1) {
      turns = &file->second.begin()->second;
    }
    if (turns == nullptr) {
      graph::fail("{} has no SPEAKER line for '{}'; add its speech, or empty its rttm cell",
                  file->first, path.stem().string());
    }
    std::vector<std::uint8_t>& frames = example.labels.frames;
    const auto at = [&](double time_s) {
      const double frame = std::round((time_s - source.start_s) / example.labels.shift_s);
      return frames.begin() +
             static_cast<std::ptrdiff_t>(std::clamp<double>(frame, 0, frames.size()));
    };
    std::fill(frames.begin(), frames.end(), 0);
    for (const lists::SpeakerTurn& turn : *turns) {
      if (source.channel.value_or(turn.channel) == turn.channel)
        std::fill(at(turn.start_s), at(turn.end_s), 1);
    }
    example.labels_are_true = true;
  }

 private:
  using Turns = std::vector<lists::SpeakerTurn>;
  std::map<std::string, std::map<std::string, Turns>> files_;
  std::map<std::string, std::set<std::string>> audio_of_;  ///< Those that name each file.
};

struct HmmDetectorNode {
  struct Options {
    int gaussians = 64;
    int viterbi_passes = 2;
  };
  using Trained = Hmm;

  static void describe(graph::Spec& spec, Options& options) {
    spec.node("sad.hmm", graph::Scope::segment,
              "Finds speech with a two-state HMM on cepstra and energy. `guide` is an energy "
              "detector: it shows where the loud speech is, and gives the first training labels "
              "unless the list's rttm column names true ones.");
    spec.inputs({"features", "energy", "guide"});
    spec.option("gaussians", options.gaussians, {1, 1024}, "In each state.");
    spec.option("viterbi_passes", options.viterbi_passes, {0, 20},
                "How often training labels the recordings afresh with the HMM so far.");
  }

  static Hmm fit(const Options& options, const graph::Examples& examples) {
    constexpr std::size_t most_recordings = 500;
    // Recordings with true labels are the last to be left out.
    gmm::Positions labelled;
    gmm::Positions others;
    for (const std::size_t i : gmm::all_of(examples)) {
      (examples.segments[i]->labels.contains("rttm") ? labelled : others).push_back(i);
    }
    gmm::Positions chosen = gmm::spread(labelled, most_recordings);
    for (const std::size_t i : gmm::spread(others, most_recordings - chosen.size()))
      chosen.push_back(i);
    const ReferenceLabels reference(examples, chosen);
    const auto load = [&](std::size_t i) {
      const graph::Inputs inputs = examples.load(chosen[i]);
      const auto& guide = inputs.get<Speech>("guide");
      HmmExample example{Observations(inputs.get<features::Features>("features"),
                                      inputs.get<features::Features>("energy"), guide),
                         guide};
      reference.apply(*examples.segments[chosen[i]], example);
      return example;
    };
    return train_hmm(chosen.size(), load, options.gaussians,
                     others.empty() ? 0 : options.viterbi_passes);
  }

  Options options;
  std::shared_ptr<const Hmm> hmm;

  Speech operator()(const features::Features& cepstra, const features::Features& energy,
                    const Speech& guide) const {
    return hmm->detect(Observations(cepstra, energy, guide));
  }
};

}  // namespace

void add_hmm_sad_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<HmmDetectorNode>());
}

}  // namespace earmark::sad
