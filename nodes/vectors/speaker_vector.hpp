#pragma once

#include <optional>

#include "graph/value.hpp"
#include "nodes/vectors/domain.hpp"

namespace earmark::vectors {

/// A weighted sum of voices. Its cohort scores are the same sum of theirs, so its normalisation
/// follows it at no cost.
class VoiceSum {
 public:
  void add(const Voice& voice, double weight);
  double score(const Voice& voice) const;

  void fields(auto& visit) { visit(sum_, cohort_scores_, length_, cohort_); }

 private:
  std::vector<float> sum_;
  std::vector<float> cohort_scores_;
  double length_ = 0;
  CohortStatistics cohort_;
};

/// One trial, before calibration.
struct Comparison {
  static constexpr std::string_view port_name = "comparison";

  double anchor_score = 0;   ///< Against what is known to be the speaker.
  double adapted_score = 0;  ///< Against that and the uncertain updates.
  double adaptation = 0;     ///< 0 without uncertain updates, and rising as they add up.
  double reliability = 0;    ///< From 0 towards 1, with the speech in the anchor and the segment.
  double novelty = 0;        ///< The segment's, or less beside a familiar anchor.

  void fields(auto& visit) { visit(anchor_score, adapted_score, adaptation, reliability, novelty); }
};

/// A speaker: an anchor of the audio that is known to be theirs, and a sum that also holds the
/// audio that probably is.
class SpeakerVector {
 public:
  static constexpr std::string_view port_name = "speaker vector";

  /// Only a confirmed voice, as an enrolment is, extends the anchor.
  void add(const Voice& voice, graph::Weight weight);
  Comparison compare(const Voice& voice) const;

  void fields(auto& visit) { visit(anchor_, adapted_, speech_s_, novelty_s_, uncertain_weight_); }

 private:
  VoiceSum anchor_;
  std::optional<VoiceSum> adapted_;
  double speech_s_ = 0;   ///< In the anchor.
  double novelty_s_ = 0;  ///< Its voices' novelties, times their speech.
  double uncertain_weight_ = 0;
};

}  // namespace earmark::vectors
