#pragma once

#include "nodes/diarization/diarization.hpp"
#include "nodes/neural/diarization_utterances.hpp"
#include "nodes/neural/embedder.hpp"

namespace earmark::neural {

struct DiarizationOptions {
  int speakers = 0;  ///< 0 when it is not known.
  /// Telephone speech has less to tell talkers apart by, so its embeddings are all more alike.
  double same_talker_telephone = 0.75;
  double same_talker_wide_band = 0.6;
  /// A window counts as telephone speech from this share, as a split does less harm than a merge.
  double telephone_share = 0.25;
  double half_reliable_s = 1;
  /// The share of two utterances' likeness that is whether the guide takes them for one talker.
  double guide_weight = 0.1;
  /// A shorter utterance starts no talker, and goes to the one that it is most like.
  double least_talker_s = 1.2;
  /// What may be noise is a talker's faint speech if its cosine to them is this share of the
  /// likeness that merges clusters.
  double faint_speech_share = 0.5;
  /// Whether the talkers keep their utterances' embeddings, for their voiceprints to be made from.
  bool reuse_embeddings = true;
  UtteranceOptions utterances;
  TurnOptions turns;
  EmbeddingOptions embedding;
};

/// Embeds each second of clean speech once, and clusters the embeddings. `guide` is a quicker
/// method's diarization of the same `speech`. Turns overlap where two people talk at once.
diarization::Diarization diarize(const audio::Waveform& audio, const sad::Speech& speech,
                                 const Segmentation& segmentation,
                                 const diarization::Diarization& guide, const Embedder& embedder,
                                 const DiarizationOptions& options = {});

}  // namespace earmark::neural
