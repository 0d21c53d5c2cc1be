#pragma once

#include <optional>
#include <span>

#include "nodes/vectors/embedding.hpp"
#include "nodes/vectors/neighbours.hpp"
#include "nodes/vectors/optional_pair.hpp"

namespace earmark::vectors {

/// How a vector scores against the cohort members that are most like it.
struct CohortStatistics {
  CohortStatistics() = default;
  /// Takes the best `nearest`. For 0 it takes the best two thirds, less the very best few, who may
  /// well be the same person.
  explicit CohortStatistics(std::vector<float> scores, std::size_t nearest = 0);

  double mean = 0;
  double deviation = 1;

  void fields(auto& visit) { visit(mean, deviation); }
};

/// The scores that 20% and 2% of impostors of the speaker's own gender exceed.
struct ImpostorScale {
  double low = 0;
  double high = 1;
  /// A score on this scale, moved to `wanted`.
  double moved(double score, const ImpostorScale& wanted) const {
    return wanted.low + (score - low) * (wanted.high - wanted.low) / (high - low);
  }

  // The rest is for systems that release 0.1 fitted to unlabelled audio. It measured the two scores
  // on this many people, with this usual reliability.
  std::size_t voices = 0;
  double reliability = 0;
  /// How much lower they score against one of those people, when those are few: two strangers
  /// then share a large error of the centre.
  double drop_for_members = 0;

  /// Like moved(), with a margin that grows as the people get fewer.
  double carry(double score, bool with_member, const ImpostorScale& wanted) const;

  void fields(auto& visit) { visit(low, high, voices, reliability, drop_for_members); }
};

/// A segment, placed among a domain's voices.
struct CentredEmbedding {
  static constexpr std::string_view port_name = "voice";

  std::vector<float> direction;  ///< From the domain's centre; unit length.
  std::vector<float> cohort_scores;
  std::size_t nearest = 0;  ///< See CohortStatistics.
  CohortStatistics cohort;
  bool is_member = false;  ///< Whether the speaker seems to be one that the domain was fitted to.
  double speech_s = 0;
  double novelty = 0;  ///< Above 0 for a twentieth of the audio that the domain was fitted to.
  std::optional<Surroundings> surroundings;

  void fields(auto& visit) {
    visit(direction, cohort_scores, nearest, cohort, is_member, speech_s, novelty, surroundings);
  }
};

struct DomainExample {
  Embedding embedding;
  Embedding texture;
};

/// Recordings, grouped by whose voice they hold.
using VoiceGroups = std::vector<std::vector<const DomainExample*>>;

/// What is usual in the training audio: its average voice, some of its voices, and its texture.
/// Beside that, it keeps the people who were met in the user's own audio.
class Domain {
 public:
  static constexpr std::string_view port_name = "domain";

  Domain() = default;
  /// Only a few recordings of each voice count, however many it has.
  Domain(const VoiceGroups& voices, std::size_t cohort_size);

  /// With the people in these unlabelled recordings too; see PeopleMet::with().
  Domain meeting(std::span<const DomainExample> recordings, double same_voice) const;

  /// As it was before it met anybody.
  Domain forgetting() const;

  /// For placing only voices that it has met, as a scan does. That is not saved.
  Domain for_met_voices() const;

  std::size_t people_met() const { return people_ ? people_->size() : 0; }

  std::vector<float> direction_of(const Embedding& embedding) const;
  double novelty_of(const Embedding& texture) const;
  /// See GroupingOptions for `same_voice`, and CohortStatistics for `nearest`.
  CentredEmbedding place(const Embedding& embedding, const Embedding& texture,
                         double same_voice = 1, std::size_t nearest = 0) const;

  /// Set where release 0.1 made the centre and the cohort from unlabelled audio.
  std::optional<ImpostorScale> impostors;

  void loaded() const;
  void fields(auto& visit) {
    OptionalPair<ImpostorScale, PeopleMet> optional{impostors, people_};
    visit(centre_, cohort_, usual_texture_, texture_weights_, lasting_distance_,
          passing_distance_s_, novelty_offset_, optional);
  }

 private:
  using Members = std::vector<const DomainExample*>;

  void fit_centres(const Members& members);
  CosineScale cosine_scale(const VoiceGroups& voices) const;
  std::vector<float> from_usual(const Embedding& texture) const;
  std::vector<float> unit_texture(const Embedding& texture) const;
  double novelty_of_most(const Members& members) const;
  double distance_of(const Embedding& texture) const;

  std::vector<float> centre_;
  PackedRows cohort_;
  std::vector<float> usual_texture_;
  std::vector<float> texture_weights_;  ///< Under 1 where this audio varies more than training's.
  // A texture's expected squared distance from the usual one is lasting + passing / speech_s.
  double lasting_distance_ = 1;
  double passing_distance_s_ = 0;
  double novelty_offset_ = 0;
  std::optional<PeopleMet> people_;  ///< A domain of release 0.1 has none until it meets people.
  bool are_voices_met_ = false;
};

}  // namespace earmark::vectors
