#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

namespace earmark::vectors {

struct ScorePair {
  double anchor = 0;
  double adapted = 0;

  void fields(auto& visit) { visit(anchor, adapted); }
};

/// One trial, before calibration.
struct Comparison {
  static constexpr std::string_view port_name = "comparison";

  double anchor_score = 0;   ///< Against what is known to be the speaker.
  double adapted_score = 0;  ///< Against that and the uncertain updates.
  double adaptation = 0;     ///< 0 without uncertain updates, and rising as they add up.
  double reliability = 0;    ///< From 0 towards 1, with the speech in the anchor and the segment.
  double novelty = 0;        ///< The segment's, or less beside a familiar anchor.

  /// The two scores are one of these: normalised against the people met, where those speak for the
  /// trial, and otherwise against the training cohort.
  std::optional<ScorePair> by_neighbours;
  ScorePair by_training;

  // The segment and the anchor alone.
  double cosine = 0;
  double shared_texture = 0;      ///< About 0 when they were recorded in unrelated ways.
  double neighbours_texture = 0;  ///< What the segment shares with its neighbours.
  double cohort_deviation = 1;    ///< Distortion narrows the scores against the training cohort.

  /// The cosine that the anchor's typical neighbour would have in the segment's place.
  std::optional<double> neighbours_cosine;

  /// The model matches more people, or has learnt more varied voices, than one person could be.
  bool is_many_people = false;

  /// How far the audio is taken to be distorted, from 0 to 1, and what the anchor's score is worth
  /// if it is.
  double distortion = 0;
  double worst_case_score = 0;

  /// As much of a score as a decision or an update can rely on.
  double safe(double score) const {
    return std::lerp(score, std::min(score, worst_case_score), distortion);
  }

  void fields(auto& visit) {
    visit(anchor_score, adapted_score, adaptation, reliability, novelty, by_neighbours, by_training,
          cosine, shared_texture, neighbours_texture, cohort_deviation, neighbours_cosine,
          is_many_people, distortion, worst_case_score);
  }
};

}  // namespace earmark::vectors
