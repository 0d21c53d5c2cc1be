#pragma once

#include <optional>
#include <string_view>

#include "graph/value.hpp"
#include "nodes/vectors/comparison.hpp"
#include "nodes/vectors/domain.hpp"

namespace earmark::vectors {

/// A weighted sum of voices. Its cohort scores are the same sum of theirs, so its normalisation
/// follows it at no cost.
class VoiceSum {
 public:
  void add(const CentredEmbedding& voice, double weight);

  double length() const { return length_; }
  double dot(const CentredEmbedding& voice) const;

  /// The S-norm score of the voice that has this dot() with the sum.
  double score(double dot, const CentredEmbedding& voice) const;

  /// Of its cosines with the training cohort.
  double cohort_deviation() const { return cohort_.deviation / length_; }

  void fields(auto& visit) { visit(sum_, cohort_scores_, length_, cohort_); }

 private:
  std::vector<float> sum_;
  std::vector<float> cohort_scores_;
  double length_ = 0;
  CohortStatistics cohort_;
};

/// The surroundings of a VoiceSum, summed in the same way.
struct SurroundingsSum {
  /// `length` is the sum's, with the voice in it.
  void add(const CentredEmbedding& voice, double weight, double length);

  std::vector<float> texture;  ///< The mean, by amount of speech.
  double speech_s = 0;
  std::vector<float> scores;
  Neighbourhood neighbours;

  void fields(auto& visit) { visit(texture, speech_s, scores, neighbours); }
};

/// Whether a model's uncertain updates are one person. That person's recordings are about as like
/// each other as like the anchor. Strangers who each got in by chance are like the anchor alone.
class UpdateVariety {
 public:
  /// The voice's cosine with the anchor over the anchor's shrinkage, and its dot product with the
  /// sum of the updates before it.
  void add(const CentredEmbedding& voice, double weight, double with_anchor, double with_updates);

  bool is_too_varied() const;

  void fields(auto& visit) { visit(updates_size_, weight_, with_anchor_, with_updates_); }

 private:
  double updates_size_ = 0;  ///< The updates' factors in the sum, times their shrinkages.
  // Weighted sums over all updates but the first.
  double weight_ = 0;
  double with_anchor_ = 0;
  double with_updates_ = 0;
};

/// A speaker: an anchor of the audio that is known to be theirs, and a sum that also holds the
/// audio that probably is.
class SpeakerVector {
 public:
  static constexpr std::string_view port_name = "speaker vector";

  /// Only a confirmed voice, as an enrolment is, extends the anchor.
  void add(const CentredEmbedding& voice, graph::Weight given);

  /// Its neighbour scores are not yet on the calibrated scale.
  Comparison compare(const CentredEmbedding& voice) const;

  void fields(auto& visit) {
    OptionalPair<VoiceSum, Around> optional{adapted_, around_};
    visit(anchor_, optional, speech_s_, novelty_s_, uncertain_weight_);
  }

 private:
  struct Around {
    SurroundingsSum anchor;
    SurroundingsSum adapted;
    UpdateVariety variety;

    void fields(auto& visit) { visit(anchor, adapted, variety); }
  };

  VoiceSum anchor_;
  std::optional<VoiceSum> adapted_;
  std::optional<Around> around_;  ///< When its voices have surroundings.
  double speech_s_ = 0;           ///< In the anchor.
  double novelty_s_ = 0;          ///< Its voices' novelties, times their speech.
  double uncertain_weight_ = 0;
};

}  // namespace earmark::vectors
