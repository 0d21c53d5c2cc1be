#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "nodes/diarization/agglomeration.hpp"

namespace earmark::diarization {

/// A fraction of a second of speech, taken to be one talker's.
struct Piece {
  Cluster speech;
  double pause_before_s = 0;
};

struct ClusterOptions {
  Likeness likeness{.same_talker = 0.98, .half_reliable_s = 3};
  int speakers = 0;  ///< 0 when it is not known.
  /// Clustering starts from segments of about this length, and is stricter until their boundaries
  /// have been moved.
  double segment_s = 1.2;
  Likeness first_likeness{.same_talker = 0.95, .half_reliable_s = 0.4};
  /// What a change of talker must gain, in seconds times cosine: within a phrase, and after a pause
  /// of `clear_pause_s` or more.
  double switch_cost = 0.4;
  double switch_cost_after_pause = 0.1;
  double clear_pause_s = 0.4;
  double least_talker_s = 1.2;
  int passes = 3;
  /// The likenesses are for speech whose successive seconds typically differ by this much, as one
  /// less their cosine.
  double usual_scatter = 0.28;
  double least_tolerance = 0.55;
  double most_tolerance = 1.2;
};

/// Scales what the likenesses tolerate by how much these pieces scatter. Steady voices in a quiet
/// studio differ little from each other, but also little from themselves.
ClusterOptions suited_to(std::span<const Piece> pieces, ClusterOptions options);

/// Each piece's talker, numbered from 0 in order of appearance. Merges segments bottom-up, then by
/// turns moves the boundaries by Viterbi decoding and merges again.
std::vector<std::size_t> cluster_pieces(std::span<const Piece> pieces,
                                        const ClusterOptions& options = {});

}  // namespace earmark::diarization
