#pragma once

#include <vector>

#include "nodes/features/relative_spectra.hpp"
#include "nodes/sad/durations.hpp"

// Tells speech from music, tones and noise with a small built-in network, which
// pipelines/networks/speech.py trains. Speech over a quieter sound counts as speech.
namespace earmark::sad {

struct NetworkOptions {
  double phrase_gap_s = 0.3;  ///< Speech with shorter gaps is one phrase.
  /// Music often passes for a syllable, but not clearly for long. A phrase's evidence is the sum
  /// over its seconds of how far the log odds exceed `clear_log_odds`. With too little, it counts
  /// only when it stands alone, with hardly anything else as loud within `surroundings_s`.
  double clear_log_odds = 2;
  double least_evidence = 2;
  double surroundings_s = 2;
  double most_other_sound_s = 0.25;
  /// Fainter speech is an echo, crosstalk or someone in the background.
  double floor_below_peak_db = 30;
};

/// Pauses of under about 0.2 s count as speech.
Speech detect_by_network(const features::RelativeSpectra& spectra,
                         const NetworkOptions& options = {});

struct OtherSoundOptions {
  double below_speech_db = 20;  ///< Anything fainter is the background of a pause.
  double least_loud_s = 0.3;
};

/// The gaps in `speech` that are no pauses, as they hold music, tones or loud noise.
std::vector<Run> other_sounds(const features::RelativeSpectra& spectra, const Speech& speech,
                              const OtherSoundOptions& options = {});

}  // namespace earmark::sad
