#pragma once

#include <vector>

#include "nodes/vectors/impostors.hpp"

namespace earmark::vectors {

struct WorstCaseOptions {
  /// The belief that audio is distorted, before its texture is seen.
  double prior = 0.85;
  /// A distortion is allowed for from when a trial shares this much of its usual shared texture,
  /// and in full from this much. Every trial counts as sharing at least `least_texture`.
  double first_share = 1.0 / 6;
  double full_share = 0.5;
  double least_texture = 1;
  /// A distortion that a texture hardly shows can still drive all of a network's embeddings one
  /// way, until strangers' cosines are usually above `collapsed_cosine`. It is allowed for by at
  /// least `least_collapse`, and in full when a voice has gone `full_collapse` of that way.
  double collapsed_cosine = 0.35;
  double least_collapse = 0.4;
  double full_collapse = 0.45;
  /// Neighbours vouch for distorted audio from when they share this much of the trial's shared
  /// texture, and in full from this much. A trial that shares under `stray_texture` needs nobody
  /// to.
  double first_vouching = 0.25;
  double full_vouching = 0.45;
  double stray_texture = 0.3;
  /// The most that the training cohort adds to the neighbours' score, in tenfold steps of chance.
  double most_added = 1;
};

/// The development trials in one condition.
struct DistortedTrials {
  std::vector<KnownTrial> trials;
  std::vector<float> cohort_scores;  ///< The mean of their segments'.
};

/// What a score is worth when enrolment and test may both be distorted in one way, and no
/// neighbours show how strangers score then. Distortion inflates normalised scores far more than
/// cosines, so it goes by the cosines of strangers in simulated conditions.
class WorstCase {
 public:
  WorstCase() = default;

  /// The same development trials as they are, and in each condition.
  WorstCase(std::span<const KnownTrial> plain, std::span<const DistortedTrials> distorted);

  /// Without neighbours, it sets the comparison's distortion and worst-case score. With them, it
  /// raises each score to the worst case's where that is higher, so that a person who fills the
  /// cohort is not lost, and on undistorted audio half of the way to the training cohort's.
  Comparison operator()(Comparison comparison, const CentredEmbedding& voice) const;

  void fields(auto& visit) { visit(usual_, conditions_, distortion_weights_); }

 private:
  struct Condition {
    ImpostorSpread cosines;
    double shared_texture = 0;
    std::vector<float> collapse;  ///< Its mean cohort scores, if it is such a distortion.

    void fields(auto& visit) { visit(cosines, shared_texture, collapse); }
  };

  double score_of(double cosine, const Comparison& comparison, const CentredEmbedding& voice) const;

  ImpostorSpread usual_;
  std::vector<Condition> conditions_;
  std::vector<double> distortion_weights_;
};

}  // namespace earmark::vectors
