#pragma once

#include <span>
#include <vector>

#include "nodes/diarization/moments.hpp"

namespace earmark::diarization {

/// A fraction of a second of speech, taken to be one talker's.
using Piece = Moments;

/// Counts are of 10 ms speech frames, and costs are in nats.
struct ClusterOptions {
  double change_window_frames = 420;
  double change_spacing_frames = 220;
  /// Groups of m and n frames are one voice while sharing a Gaussian costs less than
  /// chance_cost + drift_cost * mn / (m + n). The first term is what any two samples differ by.
  /// The second, which BIC lacks, is how far one voice wanders; without it long turns split.
  double chance_cost = 950;
  double drift_cost = 0.7;
  /// Added for each change between the two: the more cuts, the more they can follow the sounds.
  double border_cost = 70;
  double switch_cost = 110;  ///< For each change of voice in Viterbi decoding.
  double least_voice_frames = 120;
};

/// Each piece's voice, numbered from 0 in order of appearance. Cuts where the likelihood ratio of
/// neighbouring windows peaks, merges bottom-up, and moves the boundaries by Viterbi decoding.
std::vector<std::size_t> cluster_pieces(std::span<const Piece> pieces,
                                        const ClusterOptions& options = {});

}  // namespace earmark::diarization
