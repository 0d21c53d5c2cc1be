#include "apps/search/scan/prompts.hpp"

#include <algorithm>
#include <utility>

#include "graph/bytes.hpp"
#include "graph/error.hpp"

namespace earmark::scan {
namespace {

using diarization::AudioFingerprint;

/// With more of this, a voiceprint says little about a live talker.
constexpr double most_prompt_share = 0.4;
constexpr double shortest_remnant_s = 0.5;
constexpr std::size_t most_prompts_listed = 10;
constexpr std::size_t most_prompts_counted = 10'000;

/// A voice that is mostly prompts loses all its passages.
void take_out(Voice& voice, const speakers::Turns& prompts) {
  const double whole_s = seconds_of(voice.turns());
  const double prompt_s = whole_s - seconds_of(without(voice.turns(), prompts));
  if (prompt_s < shortest_remnant_s && prompt_s <= most_prompt_share * whole_s) return;
  voice.holds_prompt = true;
  for (PassageVoiceprint& passage : voice.passages) {
    passage.turns = without(passage.turns, prompts);
    std::erase_if(passage.turns, [&](const diarization::Turn& turn) {
      return turn.end_s - turn.start_s < shortest_remnant_s ||
             prompt_s > most_prompt_share * whole_s;
    });
  }
  std::erase_if(voice.passages, [](const auto& passage) { return passage.turns.empty(); });
}

/// The rows of one kind are a queue, in which `words` counts all that was ever put.
void enqueue(speakers::Database& database, bool is_prompt, const std::string& recording,
             const AudioFingerprint& fingerprint) {
  const auto words =
      database
          .value<std::int64_t>("SELECT max(words) FROM recent_audio WHERE is_prompt = ?", is_prompt)
          .value_or(0) +
      std::ssize(fingerprint.words);
  const std::string bytes = speakers::Database::with_checksum(graph::to_bytes(fingerprint));
  database.run("INSERT INTO recent_audio VALUES(?,?,?,?)", is_prompt, words, recording,
               speakers::Bytes{bytes});
  database.run("DELETE FROM recent_audio WHERE is_prompt = ? AND words <= ?", is_prompt,
               words - static_cast<std::int64_t>(diarization::PromptFinder::memory_words));
}

}  // namespace

PromptFilter::PromptFilter(speakers::Database& database, bool is_on) : is_on_(is_on) {
  speakers::Rows rows = database.query(
      "SELECT is_prompt, content, bytes FROM recent_audio ORDER BY is_prompt, words");
  bool is_prompt = false;
  std::string recording;
  for (std::string_view bytes; rows.next(is_prompt, recording, bytes);) {
    const auto fingerprint = graph::from_bytes<AudioFingerprint>(database.verified(bytes));
    is_prompt ? finder_.remember_prompt(fingerprint)
              : finder_.remember_rest(fingerprint, recording);
  }
}

void PromptFilter::sift(Arrival& arrival) {
  if (!arrival.window) return;
  WindowVoices& window = *arrival.window;
  for (SideTalkers& side : std::exchange(window.talkers, {})) {
    if (!is_on_) continue;
    diarization::Recurrences& found = arrival.recurrences.emplace_back(
        finder_.add(std::move(side.fingerprint), arrival.recording->content));
    for (diarization::Recurrences::Prompt& prompt : found.prompts) {
      prompt.turn = {window.start_s + prompt.turn.start_s, window.start_s + prompt.turn.end_s};
      count(*arrival.recording, side.side, prompt);
    }
    const auto is_here = [&](const Voice& voice) { return voice.side == side.side; };
    const auto before = static_cast<double>(std::ranges::count_if(window.voices, is_here));
    for (Voice& voice : window.voices) {
      if (is_here(voice)) take_out(voice, found.turns());
    }
    const auto gone = static_cast<double>(
        std::erase_if(window.voices, [](const Voice& voice) { return voice.passages.empty(); }));
    for (Voice& voice : window.voices) {
      if (is_here(voice)) voice.comparisons *= (before - gone) / before;
    }
  }
}

void PromptFilter::count(const Recording& recording, int side,
                         const diarization::Recurrences::Prompt& prompt) {
  if (sightings_.size() >= most_prompts_counted && !sightings_.contains(prompt.number)) return;
  Sightings& sightings = sightings_[prompt.number];
  if (sightings.recordings == 0) {
    sightings.place = fmt::format("{:.1f}-{:.1f} s on side {} of {}", prompt.turn.start_s,
                                  prompt.turn.end_s, audio::side_name(side), recording.path);
  }
  if (std::exchange(sightings.latest_path, recording.path) != recording.path)
    ++sightings.recordings;
}

void PromptFilter::save(speakers::Database& database, const Arrival& arrival) {
  for (const diarization::Recurrences& found : arrival.recurrences) {
    for (const AudioFingerprint& prompt : found.new_prompts) enqueue(database, true, "", prompt);
    if (!found.rest.words.empty()) enqueue(database, false, arrival.recording->content, found.rest);
  }
}

std::vector<std::string> PromptFilter::summary() const {
  std::vector<const Sightings*> ranked;
  ranked.reserve(sightings_.size());
  for (const auto& entry : sightings_) ranked.push_back(&entry.second);
  std::ranges::stable_sort(ranked, std::greater(), &Sightings::recordings);
  std::vector<std::string> sentences;
  for (std::size_t i = 0; i < std::min(ranked.size(), most_prompts_listed); ++i) {
    sentences.push_back(fmt::format("Left a recorded prompt out of {}: it is at {}",
                                    graph::counted(ranked[i]->recordings, "recording"),
                                    ranked[i]->place));
  }
  if (ranked.size() > sentences.size()) {
    sentences.push_back("Left out " +
                        graph::counted(ranked.size() - sentences.size(), "rarer prompt"));
  }
  return sentences;
}

}  // namespace earmark::scan
