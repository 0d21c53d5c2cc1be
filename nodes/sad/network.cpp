#include "nodes/sad/network.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>

#include "graph/bytes.hpp"
#include "nodes/builtin/files.hpp"
#include "nodes/numeric/tdnn.hpp"

namespace earmark::sad {
namespace {

using features::RelativeSpectra;

/// A sound this close to a phrase's peak competes with it.
constexpr double as_loud_db = 12;

float nats_of(double db) { return static_cast<float>(db * std::numbers::ln10 / 10); }

std::size_t spectra_in(double seconds) { return std::lround(seconds / RelativeSpectra::shift_s); }

float highest_in(std::span<const float> values, Run run) {
  return std::ranges::max(values.subspan(run.begin, run.end - run.begin));
}

std::vector<float> log_odds_of(const RelativeSpectra& spectra) {
  static const auto network = graph::from_bytes<numeric::Tdnn>(builtin_files().at("speech.tdnn"));
  const numeric::Matrix outputs = network(spectra.frames);
  std::vector<float> log_odds;
  for (const float value : outputs.values())
    log_odds.insert(log_odds.end(), network.stride(), value);
  log_odds.resize(spectra.size());
  return log_odds;
}

/// The level that this share of the speech is under. There must be speech.
float speech_level(const RelativeSpectra& spectra, const Speech& speech, double share) {
  std::vector<float> levels;
  for (std::size_t t = 0; t < spectra.size(); ++t) {
    if (speech.frames[t] != 0) levels.push_back(spectra.levels[t]);
  }
  const auto rank = levels.begin() + static_cast<std::ptrdiff_t>(share * levels.size());
  std::ranges::nth_element(levels, rank);
  return *rank;
}

bool stands_alone(Run phrase, const RelativeSpectra& spectra, const Speech& phrases,
                  const NetworkOptions& options) {
  const float loud = highest_in(spectra.levels, phrase) - nats_of(as_loud_db);
  const std::size_t reach = spectra_in(options.surroundings_s);
  std::size_t others = 0;
  for (std::size_t t = phrase.begin - std::min(phrase.begin, reach);
       t < std::min(phrase.end + reach, spectra.size()); ++t) {
    others += phrases.frames[t] == 0 && spectra.levels[t] > loud ? 1 : 0;
  }
  return others <= spectra_in(options.most_other_sound_s);
}

void drop_phrases(Speech& speech, const auto& is_dropped) {
  for (const Run phrase : runs_of(speech)) {
    if (is_dropped(phrase)) std::fill_n(&speech.frames[phrase.begin], phrase.end - phrase.begin, 0);
  }
}

}  // namespace

Speech detect_by_network(const RelativeSpectra& spectra, const NetworkOptions& options) {
  const std::vector<float> log_odds = log_odds_of(spectra);
  Speech likely{std::vector<std::uint8_t>(spectra.size()), RelativeSpectra::shift_s};
  for (std::size_t t = 0; t < spectra.size(); ++t) likely.frames[t] = log_odds[t] > 0 ? 1 : 0;
  const Speech phrases =
      enforce_durations(likely, {.min_speech_ms = 120, .bridge_ms = 1000 * options.phrase_gap_s});
  Speech speech = phrases;
  drop_phrases(speech, [&](Run phrase) {
    double evidence = 0;
    for (std::size_t t = phrase.begin; t < phrase.end; ++t) {
      evidence += std::max(log_odds[t] - options.clear_log_odds, 0.0) * speech.shift_s;
    }
    return evidence < options.least_evidence && !stands_alone(phrase, spectra, phrases, options);
  });
  if (std::ranges::count(speech.frames, 1) == 0) return speech;
  const float floor = speech_level(spectra, speech, 0.9) - nats_of(options.floor_below_peak_db);
  drop_phrases(speech, [&](Run phrase) { return highest_in(spectra.levels, phrase) < floor; });
  for (std::size_t t = 0; t < spectra.size(); ++t) speech.frames[t] &= likely.frames[t];
  return speech;
}

std::vector<Run> other_sounds(const RelativeSpectra& spectra, const Speech& speech,
                              const OtherSoundOptions& options) {
  if (std::ranges::count(speech.frames, 1) == 0) return {};
  const float loud = speech_level(spectra, speech, 0.9) - nats_of(options.below_speech_db);
  Speech gaps = speech;
  for (std::uint8_t& frame : gaps.frames) frame ^= 1;
  std::vector<Run> sounds = runs_of(gaps);
  std::erase_if(sounds, [&](Run gap) {
    const auto levels = std::span(spectra.levels).subspan(gap.begin, gap.end - gap.begin);
    const std::size_t count = std::ranges::count_if(levels, [&](float at) { return at > loud; });
    return count < spectra_in(options.least_loud_s);
  });
  return sounds;
}

}  // namespace earmark::sad
