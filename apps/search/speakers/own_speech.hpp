#pragma once

#include "apps/search/speakers/database.hpp"
#include "apps/search/speakers/excerpts.hpp"

namespace earmark::speakers {

struct OwnSpeechOptions {
  /// Beside the voice most like the speaker, another is theirs when at most this share of strangers
  /// would score as high: where diarization finds several voices, and where it had to be told to.
  double other_voice_chance = 0.01;
  double other_half_chance = 0.1;
};

/// The part of some speech that is a speaker's, when the user has heard them in it. That does not
/// vouch for all of it, so it is diarized, into two if it seems one voice, and each voice is
/// compared with their enrolment. Throws when it gives no voiceprint.
Sample own_speech(Database& database, const graph::System& system, const std::string& name,
                  audio::Waveform speech, const OwnSpeechOptions& options = {});

}  // namespace earmark::speakers
