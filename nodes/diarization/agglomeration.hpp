#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

namespace earmark::diarization {

/// Speech that is taken to be one talker's.
struct Cluster {
  std::vector<float> sum;  ///< Of its embeddings, each weighted by its time.
  double seconds = 0;

  void add(std::span<const float> other_sum, double other_seconds);
};

/// How one kind of embedding tells talkers apart.
struct Likeness {
  /// Two clusters are one talker when the cosine that they would have with endless speech is over
  /// this. Chance lowers the cosine of short ones, and is allowed for.
  double same_talker = 0.5;
  /// From this much speech, half of an embedding is chance.
  double half_reliable_s = 0;
  /// More speech than this counts as this much, since a voice also drifts.
  double ample_s = 30;

  void fields(auto& visit) { visit(same_talker, half_reliable_s, ample_s); }
};

/// How many clusters are to be left, whatever their likeness.
struct CountRange {
  std::size_t least = 1;
  std::size_t most = std::numeric_limits<std::size_t>::max();
};

/// Merges the two clusters whose centres are most alike, again and again, while they are one
/// talker. Returns each cluster's new position; they keep the order of their first members.
/// A cluster without an embedding is like no other. Time and memory grow as the count squared.
std::vector<std::size_t> agglomerate(std::vector<Cluster>& clusters, const Likeness& likeness,
                                     CountRange count = {});

}  // namespace earmark::diarization
