#include "apps/study/live_speech.hpp"

#include <algorithm>
#include <filesystem>

#include "graph/cache.hpp"
#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/hash.hpp"
#include "graph/parallel.hpp"
#include "nodes/audio/load.hpp"
#include "nodes/diarization/prompt_finder.hpp"
#include "nodes/features/energy.hpp"
#include "nodes/sad/energy.hpp"
#include "nodes/sad/network.hpp"

namespace earmark::study {
namespace {

using diarization::Turns;

constexpr std::size_t least_sampled = 40;
constexpr double sampled_share = 0.03;
constexpr std::size_t segments_per_batch = 256;
/// A shorter sound may be a laugh or a cough, and does little harm.
constexpr double least_music_s = 2;
constexpr std::string_view survey_cache_kind = "surveys";

audio::Source& source_in(graph::Segment& segment) {
  return std::any_cast<audio::Source&>(segment.source);
}

struct Sounds {
  diarization::AudioFingerprint speech;
  Turns music;
};

/// Nothing for what can be read only once, or not at all; the job reports the latter.
Sounds sounds_in(const audio::Source& source) {
  std::error_code absent;
  if (std::filesystem::is_other(source.path, absent)) return {};
  audio::Waveform audio;
  if (graph::failure_of([&] { audio = audio::load(source, features::RelativeSpectra::rate_hz); })) {
    return {};
  }
  const features::RelativeSpectra spectra = features::relative_spectra(audio);
  const sad::Speech speech = sad::detect_by_network(spectra);
  Turns music;
  for (const sad::Run run : sad::other_sounds(spectra, speech, {.least_loud_s = least_music_s})) {
    music.push_back({run.begin * speech.shift_s, run.end * speech.shift_s});
  }
  if (sad::runs_of(speech).empty() && audio.seconds() >= least_music_s &&
      !sad::runs_of(sad::detect_by_energy(features::log_energy(audio))).empty()) {
    music = {{0, audio.seconds()}};
  }
  return {
      only_within(diarization::audio_fingerprint(spectra), without({{0, audio.seconds()}}, music)),
      music};
}

/// What is to be left out of each segment.
struct Survey {
  std::vector<Turns> prompts;
  std::vector<Turns> music;
  void fields(auto& visit) { visit(prompts, music); }
};

std::size_t count_of(const std::vector<Turns>& found) {
  return found.size() - std::ranges::count(found, Turns());
}

Survey survey_of(std::span<graph::Segment> segments, graph::Observer& observer) {
  Survey survey{std::vector<Turns>(segments.size()), std::vector<Turns>(segments.size())};
  diarization::PromptFinder finder;
  const auto look_at = [&](std::size_t count) {
    const auto position = [&](std::size_t i) { return i * segments.size() / count; };
    for (std::size_t first = 0; first < count; first += segments_per_batch) {
      std::vector<Sounds> batch(std::min(segments_per_batch, count - first));
      graph::for_each_block(batch.size(), 1, [&](std::size_t i, std::size_t) {
        batch[i] = sounds_in(source_in(segments[position(first + i)]));
      });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const std::size_t at = position(first + i);
        survey.prompts[at] = finder.add(batch[i].speech, source_in(segments[at]).path).turns();
        survey.music[at] = batch[i].music;
      }
      if (count > segments_per_batch) observer.progress("surveyed", first + batch.size(), count);
    }
  };
  const auto share = static_cast<std::size_t>(sampled_share * static_cast<double>(segments.size()));
  look_at(std::min(segments.size(), std::max(least_sampled, share)));
  if (count_of(survey.prompts) == 0 && count_of(survey.music) < 2) return {};
  look_at(segments.size());
  return survey;
}

/// Changes with the list of segments, or the size or time of any of their files.
std::string survey_key(std::span<graph::Segment> segments) {
  std::string facts;
  graph::ByteWriter add(&facts);
  for (graph::Segment& segment : segments) {
    const audio::Source& source = source_in(segment);
    std::error_code absent;
    add(source.path, source.channel, source.start_s, source.end_s,
        std::filesystem::file_size(source.path, absent),
        std::filesystem::last_write_time(source.path, absent).time_since_epoch().count());
  }
  return graph::hash_bytes(facts);
}

}  // namespace

void keep_to_live_speech(std::span<graph::Segment> segments, const graph::Resources& resources) {
  graph::Cache* cache = resources.cache;
  const std::string key = cache != nullptr ? survey_key(segments) : "";
  const auto kept = cache != nullptr ? cache->find(survey_cache_kind, key) : std::nullopt;
  const Survey survey =
      kept ? graph::from_bytes<Survey>(*kept) : survey_of(segments, *resources.observer);
  if (cache != nullptr && !kept) cache->keep(survey_cache_kind, key, graph::to_bytes(survey));
  if (survey.prompts.empty()) return;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    Turns both = survey.prompts.at(i);
    both.insert(both.end(), survey.music.at(i).begin(), survey.music[i].end());
    for (const diarization::Turn& turn : tidied(std::move(both))) {
      source_in(segments[i]).omitted_s.push_back({turn.start_s, turn.end_s});
    }
  }
  resources.observer->note(fmt::format(
      "Left recorded prompts out of {}, and music or tones out of {}; --whole-segments keeps them",
      graph::counted(count_of(survey.prompts), "segment"), count_of(survey.music)));
}

}  // namespace earmark::study
