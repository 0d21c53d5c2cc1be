#pragma once

#include <span>

#include "apps/search/speakers/excerpts.hpp"
#include "apps/search/speakers/scorer.hpp"

namespace earmark::speakers {

struct VoiceChoiceOptions {
  double main_share = 0.85;  ///< Of a recording's talk, for its main voice to be taken unasked.
  /// Diarization splits a person whose line or manner changes. A voice's talk counts as the main
  /// one's when strangers would be as like that this seldom.
  double same_person_chance = 0.002;
  /// A voice is in another recording when strangers would score as high this seldom, allowing for
  /// the number of voices there.
  double shared_rate = 0.04;
  /// No voice is taken as the only one shared while another comes this close.
  double rival_rate = 0.08;
  double most_prompt_share = 0.5;
};

/// Turns each sample with several voices into that of the one to enrol: the voice that its excerpt
/// names, or that has nearly all the talk, or the only one that all the samples share. Prompts that
/// recur among the samples do not count. A sample that stays in doubt fails with a list of its
/// voices. The samples are all of one name.
void choose_voices(std::span<Sample> samples, const Scorer& scorer,
                   const VoiceChoiceOptions& options = {});

}  // namespace earmark::speakers
