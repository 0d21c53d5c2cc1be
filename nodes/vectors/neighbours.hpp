#pragma once

#include <optional>
#include <span>
#include <vector>

#include "nodes/vectors/packed_rows.hpp"

// Adaptive symmetric normalisation (AS-norm) against the people met in the user's own audio. What a
// room, a line or a language adds to every score, it also adds to the scores of a voice's nearest
// neighbours, so a score is measured from theirs.

namespace earmark::vectors {

struct NeighbourOptions {
  std::size_t most_people = 200;  ///< The cohort's size.
  std::size_t least_people = 4;   ///< With fewer, nobody has neighbours.
  std::size_t nearest = 30;       ///< How many neighbours a vector is measured against.
  double largest_share = 0.7;     ///< Of a small cohort. The rest are mostly of the other gender.
  /// The usual spread of neighbours' scores, as a share of that in the training cohort, and how
  /// much of a measured variance it replaces.
  double usual_spread = 0.6;
  double usual_weight = 0.4;
  /// Against this many neighbours, the measured variance has half of its full weight.
  double half_trusted = 5;
  /// A variance from n neighbours is widened by this over n, for the error of both moments.
  double margin = 6;
  /// The normalised scores that 20% and 2% of strangers exceed, in the hardest archives tried.
  double low_score = 0.55;
  double high_score = 2.15;
  /// Neighbours speak for a trial when its two sides share no more texture than `slack`, plus
  /// `ratio` times what the voice shares with them, and less than `most` beyond theirs.
  double texture_slack = 0.4;
  double texture_ratio = 2.5;
  double most_texture = 10;
  /// Two outsiders may be far more alike than either is to anybody in a small cohort. So fewer
  /// people than this speak only for a voice that has `met_score` against one of them.
  std::size_t people_for_outsiders = 50;
  double met_score = 5;
};

inline constexpr NeighbourOptions neighbour_options;

/// How a system's cosines behave, which is measured on its training speakers.
struct CosineScale {
  /// With this much speech, half of an embedding is chance. The default is the supervectors'.
  double half_speech_s = 15;
  double usual_deviation = 0;  ///< Of a vector's cosines with its neighbours.

  /// The factor by which this little speech shrinks a vector's cosines. It is held at
  /// `least` times `half_speech_s`, or dividing by it would scale noise up into matches.
  double shrinkage(double speech_s, double least = 1.0 / 3) const;

  void fields(auto& visit) { visit(half_speech_s, usual_deviation); }
};

/// The positions of the `count` highest scores after the very best `skipped`, best first.
std::vector<std::size_t> nearest_of(std::span<const float> scores, std::size_t skipped,
                                    std::size_t count);

/// How a vector scores against its neighbours, with their own shrinkage taken out.
struct Neighbourhood {
  Neighbourhood() = default;
  Neighbourhood(std::span<const float> scores, std::span<const std::size_t> nearest,
                double own_shrinkage, double length = 1);

  double mean = 0;
  double variance = 0;
  double shrinkage = 1;  ///< The vector's own.
  std::size_t count = 0;

  void fields(auto& visit) { visit(mean, variance, shrinkage, count); }
};

/// A vector's neighbours among all the people met. The nearest is left out, as it may well be the
/// same person. Empty when there are too few.
std::vector<std::size_t> neighbours_of(std::span<const float> scores);

/// A cosine in deviations above the higher of its two sides' neighbours.
double neighbour_score(double cosine, const Neighbourhood& first, const Neighbourhood& second,
                       const CosineScale& scale);

/// What a voice has beyond its place in the training cohort.
struct Surroundings {
  CosineScale scale;
  /// From the usual texture, and scaled so that a training recording's has a length of about 1.
  std::vector<float> texture;
  std::vector<float> scores;  ///< Against each person met.
  Neighbourhood neighbours;
  std::vector<float> neighbours_texture;  ///< Their mean.

  /// Whether the neighbours were recorded in the way that the voice and `other` both were. If not,
  /// they say nothing of how two strangers in that condition would score.
  bool speak_for(std::span<const float> other_texture) const;

  void fields(auto& visit) { visit(scale, texture, scores, neighbours, neighbours_texture); }
};

/// One recording of someone who was met.
struct Person {
  std::vector<float> direction;  ///< Unit length.
  std::vector<float> texture;
  double speech_s = 0;
};

/// The cohort of people met: about one recording of each, the latest first, and no names.
class PeopleMet {
 public:
  PeopleMet() = default;
  explicit PeopleMet(CosineScale scale) : scale_(scale) {}

  std::size_t size() const { return speech_s_.size(); }
  const CosineScale& scale() const { return scale_; }

  /// With the people in these recordings too. When that is too many, the earlier people keep a
  /// third of the places. See group_by_person() for `same_voice`.
  PeopleMet with(std::vector<Person> recordings, double same_voice) const;

  /// `is_met` says that the voice is known to be among those that the cohort was drawn from.
  Surroundings around(std::span<const float> direction, std::vector<float> texture, double speech_s,
                      bool is_met) const;

  void loaded() const;
  void fields(auto& visit) { visit(scale_, directions_, textures_, speech_s_); }

 private:
  CosineScale scale_;
  PackedRows directions_;
  std::vector<std::vector<float>> textures_;
  std::vector<double> speech_s_;
};

}  // namespace earmark::vectors
