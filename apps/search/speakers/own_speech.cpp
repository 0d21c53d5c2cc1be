#include "apps/search/speakers/own_speech.hpp"

#include <algorithm>

#include "apps/search/speakers/cohort.hpp"
#include "apps/search/speakers/models.hpp"
#include "nodes/diarization/recording_scope.hpp"

namespace earmark::speakers {

Sample own_speech(Database& database, const graph::System& system, const std::string& name,
                  audio::Waveform speech, const OwnSpeechOptions& options) {
  const Extractor extractor(system, graph::no_observer());
  Turns own{{0, speech.seconds()}};
  Excerpt excerpt{{.samples = std::make_shared<audio::Waveform>(std::move(speech))}};
  const auto extracted = [&] {
    Sample sample = extract_sample(excerpt, extractor);
    if (sample.failure) graph::fail("{}", sample.failure.message);
    return sample;
  };
  Sample sample = extracted();
  double highest_chance = options.other_voice_chance;
  if (sample.voices.empty() && diarization::takes_speaker_count(system.pipeline)) {
    const Extractor halver(diarization::with_speaker_count(system, 2), graph::no_observer());
    sample.voices = extract_sample(excerpt, halver).voices;
    highest_chance = options.other_half_chance;
  }
  if (sample.voices.empty()) return sample;

  const Scorer scorer(fit_for_met_voices(database, system), graph::Feedback::off,
                      graph::no_observer());
  Transaction reading(database, Transaction::Mode::read);
  // Without its updates, so that one that is wrong cannot vouch for more of the same.
  const graph::Model model = enrolled_model(database, scorer, database.speaker(name));
  reading.commit();
  std::vector<double> chances;
  for (const Sample& voice : sample.voices) {
    chances.push_back(scorer.compare(model, scorer.values_of(voice.voiceprint)).chance);
  }
  highest_chance = std::max(highest_chance, std::ranges::min(chances));
  for (std::size_t i = 0; i < chances.size(); ++i) {
    if (chances[i] > highest_chance) own = without(own, sample.voices[i].origin.turns);
  }
  excerpt.turns = own;
  excerpt.is_trusted = true;
  return extracted();
}

}  // namespace earmark::speakers
