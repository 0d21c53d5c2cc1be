#include <algorithm>

#include "graph/node.hpp"
#include "nodes/diarization/voices.hpp"

namespace earmark::diarization {
namespace {

struct GaussianNode {
  using Options = ClusterOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("diarization.gaussian", graph::Scope::recording,
              "Tells talkers apart by a full-covariance Gaussian of each one's cepstra. It needs "
              "no training.");
    spec.inputs({"audio"});
    spec.option("drift_cost", options.drift_cost, {0, 100},
                "How far one voice may wander, in nats a frame. More gives fewer talkers.");
    spec.option("switch_cost", options.switch_cost, {0, 10000},
                "The cost of a change of talker, in nats. More gives longer turns.");
  }
  Options options;
  Diarization operator()(const audio::Waveform& audio) const {
    return {find_voices(audio, options)};
  }
};

struct OneTalkerNode {
  static void describe(graph::Spec& spec) {
    spec.node("diarization.none", graph::Scope::recording,
              "Takes the whole window as one talker's, for recordings that are known to be.");
    spec.inputs({"audio"});
  }
  Diarization operator()(const audio::Waveform& audio) const {
    return {{Talker{{{0, audio.seconds()}}}}};
  }
};

struct SegmentsNode {
  struct Options {
    double shortest_passage_s = 1.5;
    double checked_share = 0.8;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("diarization.segments", graph::Scope::recording,
              "Makes a segment of each talker's speech. A passage, which is their turns between "
              "those of other talkers, is also checked alone when the talker matches a speaker.");
    spec.inputs({"diarization"});
    spec.option("shortest_passage_s", options.shortest_passage_s, {0, 60},
                "A shorter passage is as likely the edge of another's turn, and is left out.");
    spec.option("checked_share", options.checked_share, {0, 1},
                "A passage with less than this share of its talker's time is checked alone.");
  }
  Options options;

  Segments operator()(const Diarization& diarization) const {
    const std::vector<Talker>& talkers = diarization.talkers;
    std::vector<std::pair<Turn, std::size_t>> order;
    for (std::size_t talker = 0; talker < talkers.size(); ++talker) {
      for (const Turn& turn : talkers[talker].turns) order.emplace_back(turn, talker);
    }
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first.start_s; });
    Segments segments{std::vector<std::vector<Passage>>(talkers.size())};
    for (std::size_t i = 0; i < order.size(); ++i) {
      std::vector<Passage>& passages = segments.talkers[order[i].second];
      if (i == 0 || order[i].second != order[i - 1].second) passages.emplace_back();
      passages.back().turns.push_back(order[i].first);
    }
    for (std::vector<Passage>& passages : segments.talkers) {
      std::erase_if(passages, [&](const Passage& passage) {
        return talkers.size() > 1 && seconds_of(passage.turns) < options.shortest_passage_s;
      });
      double talker_s = 0;
      for (const Passage& passage : passages) talker_s += seconds_of(passage.turns);
      for (Passage& passage : passages) {
        passage.is_checked_alone = seconds_of(passage.turns) < options.checked_share * talker_s;
      }
    }
    std::erase_if(segments.talkers, [](const auto& passages) { return passages.empty(); });
    return segments;
  }
};

}  // namespace

void add_diarization_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<GaussianNode>());
  registry.add(graph::node_type<OneTalkerNode>());
  registry.add(graph::node_type<SegmentsNode>());
}

}  // namespace earmark::diarization
