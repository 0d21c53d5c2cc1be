#include "nodes/neural/diarization.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "graph/error.hpp"
#include "graph/parallel.hpp"
#include "nodes/neural/band.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::neural {
namespace {

using diarization::Cluster;

struct Measured {
  std::vector<float> embedding;  ///< Of unit length.
  bool is_wide_band = false;
};

std::vector<Measured> measure(std::span<const Utterance> utterances, const audio::Waveform& audio,
                              const Embedder& embedder, const EmbeddingOptions& options) {
  const numeric::Matrix all = embedder.filterbank(audio).frames;
  std::vector<Measured> measured(utterances.size());
  graph::for_each_block(utterances.size(), 1, [&](std::size_t i, std::size_t) {
    features::Features own{numeric::Matrix(utterances[i].frames.size(), all.columns())};
    for (std::size_t row = 0; const std::size_t t : utterances[i].frames) {
      std::ranges::copy(all.row(std::min(t, all.rows() - 1)), own.frames.row(row++).begin());
    }
    measured[i] = {embedder.embed(own, options).values,
                   is_wide_band(own.frames, embedder.rate_hz())};
  });
  return measured;
}

diarization::Likeness likeness_of(std::span<const Utterance> utterances,
                                  std::span<const Measured> measured,
                                  const DiarizationOptions& options) {
  double telephone_s = 0, all_s = 0;
  for (std::size_t i = 0; i < utterances.size(); ++i) {
    all_s += utterances[i].seconds();
    if (!measured[i].is_wide_band) telephone_s += utterances[i].seconds();
  }
  return {telephone_s >= options.telephone_share * all_s ? options.same_talker_telephone
                                                         : options.same_talker_wide_band,
          options.half_reliable_s};
}

/// The embedding, followed by a dimension for each of the guide's talkers.
Cluster cluster_of(const Utterance& utterance, std::span<const float> embedding,
                   std::size_t guide_count, double guide_weight) {
  Cluster cluster{std::vector<float>(embedding.size() + guide_count), utterance.seconds()};
  numeric::add_scaled(std::span(cluster.sum).first(embedding.size()),
                      static_cast<float>(cluster.seconds * std::sqrt(1 - guide_weight)), embedding);
  if (utterance.guide_talker != Segmentation::nobody) {
    cluster.sum[embedding.size() + utterance.guide_talker] =
        static_cast<float>(cluster.seconds * std::sqrt(guide_weight));
  }
  return cluster;
}

/// Each utterance's talker, or nothing for noise. The utterances that are long enough to be judged
/// are clustered, or the longest when those are too few. One of them must be surely speech.
std::vector<std::optional<std::size_t>> talkers_of(std::span<const Utterance> utterances,
                                                   std::span<const Cluster> singles,
                                                   const diarization::Likeness& likeness,
                                                   const DiarizationOptions& options) {
  std::vector<std::size_t> order(utterances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) {
    return std::tuple(utterances[i].may_be_noise, utterances[i].is_doubtful, -singles[i].seconds);
  });

  const auto wanted = static_cast<std::size_t>(options.speakers);
  const auto count =
      wanted > 0 ? diarization::CountRange{wanted, wanted} : diarization::CountRange{};
  std::vector<Cluster> clusters;
  for (const std::size_t i : order) {
    const bool is_weak = utterances[i].is_doubtful || singles[i].seconds < options.least_talker_s;
    if (utterances[i].may_be_noise || (is_weak && clusters.size() >= count.least)) break;
    clusters.push_back(singles[i]);
  }
  const std::vector<std::size_t> positions = agglomerate(clusters, likeness, count);

  std::vector<std::optional<std::size_t>> talkers(utterances.size());
  for (std::size_t rank = 0; rank < positions.size(); ++rank)
    talkers[order[rank]] = positions[rank];
  for (const std::size_t i : std::span(order).subspan(positions.size())) {
    const auto cosine = [&](const Cluster& to) {
      return numeric::dot(to.sum, singles[i].sum) /
             std::sqrt(numeric::dot(to.sum, to.sum) * numeric::dot(singles[i].sum, singles[i].sum));
    };
    const auto nearest = std::ranges::max_element(clusters, {}, cosine);
    if (!utterances[i].may_be_noise ||
        cosine(*nearest) > options.faint_speech_share * likeness.same_talker) {
      talkers[i] = nearest - clusters.begin();
    }
  }
  return talkers;
}

}  // namespace

diarization::Diarization diarize(const audio::Waveform& audio, const sad::Speech& speech,
                                 const Segmentation& segmentation,
                                 const diarization::Diarization& guide, const Embedder& embedder,
                                 const DiarizationOptions& options) {
  if (speech.frames.size() != segmentation.frames.size()) {
    graph::fail("the speech has {} frames and the segmentation has {}; both must be of one window",
                speech.frames.size(), segmentation.frames.size());
  }
  const std::vector<std::int32_t> guided = talker_of_frames(guide, speech.frames.size());
  const std::vector<Utterance> utterances =
      utterances_of(segmentation, speech, guided, options.utterances);
  if (std::ranges::all_of(utterances, &Utterance::may_be_noise)) return {};

  std::vector<Measured> measured = measure(utterances, audio, embedder, options.embedding);
  diarization::Diarization found{.likeness = likeness_of(utterances, measured, options)};
  std::vector<Cluster> singles;
  for (std::size_t i = 0; i < utterances.size(); ++i) {
    singles.push_back(cluster_of(utterances[i], measured[i].embedding, guide.talkers.size(),
                                 options.guide_weight));
  }
  const auto talkers = talkers_of(utterances, singles, found.likeness, options);

  TurnOptions turn_options = options.turns;
  if (options.speakers == 1) turn_options.least_unknown_s.reset();
  for (diarization::Turns& turns :
       turns_of(segmentation, utterances, talkers, guided, turn_options)) {
    found.talkers.push_back({std::move(turns), std::vector<float>(measured[0].embedding.size())});
  }
  for (std::size_t i = 0; i < utterances.size(); ++i) {
    const std::optional<std::size_t>& number = talkers[i];
    if (!number || utterances[i].is_doubtful) continue;
    diarization::Talker& talker = found.talkers[*number];
    numeric::add_scaled(talker.embedding, static_cast<float>(utterances[i].seconds()),
                        measured[i].embedding);
    if (options.reuse_embeddings) {
      talker.utterances.push_back(
          {times_of(utterances[i].frames), std::move(measured[i].embedding)});
    }
  }
  std::erase_if(found.talkers, [](const auto& talker) { return talker.turns.empty(); });
  std::ranges::stable_sort(found.talkers, {},
                           [](const auto& talker) { return talker.turns[0].start_s; });
  return found;
}

}  // namespace earmark::neural
