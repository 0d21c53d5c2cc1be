#include <algorithm>

#include "graph/node.hpp"
#include "nodes/diarization/prompt_finder.hpp"
#include "nodes/diarization/talkers.hpp"
#include "nodes/sad/network.hpp"

namespace earmark::diarization {
namespace {

using features::RelativeSpectra;

struct SpectraNode {
  static void describe(graph::Spec& spec) {
    spec.node("diarization.spectra", graph::Scope::recording,
              "Log mel spectra of the telephone band, each relative to the loudest sound near it.");
    spec.inputs({"audio"});
  }
  RelativeSpectra operator()(const audio::Waveform& audio) const {
    return features::relative_spectra(audio);
  }
};

struct LiveSpeechNode {
  using Options = sad::NetworkOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("diarization.speech", graph::Scope::recording,
              "Tells speech from music, tones and noise with a small built-in network. Speech over "
              "quieter music is speech.");
    spec.inputs({"spectra"});
    spec.option("least_evidence", options.least_evidence, {0, 100},
                "How clearly a phrase among other sounds must be speech. Less finds more faint "
                "speech, and takes more music for it.");
  }
  Options options;
  sad::Speech operator()(const RelativeSpectra& spectra) const {
    return sad::detect_by_network(spectra, options);
  }
};

struct TdnnNode {
  using Options = ClusterOptions;
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("diarization.tdnn", graph::Scope::recording,
              "Tells talkers apart by clustering the embeddings of a small built-in network. It "
              "needs no training.");
    spec.inputs({"spectra", "speech"});
    spec.option("speakers", options.speakers, {0, 100},
                "How many talkers each window has, or 0 to find out.");
    spec.option("same_talker", options.likeness.same_talker, {0, 2},
                "How alike two clusters must be to merge. More gives more talkers.");
  }
  Options options;
  Diarization operator()(const RelativeSpectra& spectra, const sad::Speech& speech) const {
    return find_talkers(spectra, speech, options);
  }
};

struct FingerprintNode {
  static void describe(graph::Spec& spec) {
    spec.node("diarization.fingerprint", graph::Scope::recording,
              "An audio fingerprint, by which recorded prompts are recognised when they recur.");
    spec.inputs({"spectra"});
  }
  AudioFingerprint operator()(const RelativeSpectra& spectra) const {
    return audio_fingerprint(spectra);
  }
};

struct OneTalkerNode {
  static void describe(graph::Spec& spec) {
    spec.node("diarization.none", graph::Scope::recording,
              "Takes the whole window as one talker's if it holds speech, for recordings that are "
              "known to have only one.");
    spec.inputs({"spectra", "speech"});
  }
  Diarization operator()(const RelativeSpectra& spectra, const sad::Speech& speech) const {
    if (sad::runs_of(speech).empty()) return {};
    // The last samples fill no frame. One embedding for all makes every window's talker the same.
    return {
        {Talker{{{0, static_cast<double>(spectra.size() + 1) * RelativeSpectra::shift_s}}, {1}}}};
  }
};

struct SegmentsNode {
  struct Options {
    double shortest_passage_s = 1;
    double checked_share = 0.8;
  };
  static void describe(graph::Spec& spec, Options& options) {
    spec.node("diarization.segments", graph::Scope::recording,
              "Makes a segment of each talker's speech. A passage, which is their turns between "
              "those of other talkers, is also checked alone when the talker matches a speaker. "
              "Without a `fingerprint`, recorded prompts are searched like any speech.");
    spec.inputs({"diarization", "fingerprint"});
    spec.option("shortest_passage_s", options.shortest_passage_s, {0, 60},
                "A shorter passage is as likely the edge of another's turn, and is left out.");
    spec.option("checked_share", options.checked_share, {0, 1},
                "A passage with less than this share of its talker's time is checked alone.");
  }
  Options options;

  Segments operator()(const Diarization& diarization, const AudioFingerprint* fingerprint) const {
    const std::vector<Talker>& talkers = diarization.talkers;
    std::vector<std::pair<Turn, std::size_t>> order;
    for (std::size_t talker = 0; talker < talkers.size(); ++talker) {
      Turns alone = talkers[talker].turns;
      for (const Talker& other : talkers) {
        if (&other != &talkers[talker]) alone = without(alone, other.turns);
      }
      for (const Turn& turn : alone) order.emplace_back(turn, talker);
    }
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first.start_s; });
    Segments segments{std::vector<std::vector<Passage>>(talkers.size()), diarization};
    Turns spoken;
    for (std::size_t i = 0; i < order.size(); ++i) {
      std::vector<Passage>& passages = segments.talkers[order[i].second];
      if (i == 0 || order[i].second != order[i - 1].second) passages.emplace_back();
      passages.back().turns.push_back(order[i].first);
      spoken.push_back(order[i].first);
    }
    if (fingerprint != nullptr) segments.fingerprint = only_within(*fingerprint, spoken);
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
    return segments;
  }
};

}  // namespace

void add_diarization_nodes(graph::Registry& registry) {
  registry.add(graph::node_type<SpectraNode>());
  registry.add(graph::node_type<LiveSpeechNode>());
  registry.add(graph::node_type<TdnnNode>());
  registry.add(graph::node_type<FingerprintNode>());
  registry.add(graph::node_type<OneTalkerNode>());
  registry.add(graph::node_type<SegmentsNode>());
}

}  // namespace earmark::diarization
