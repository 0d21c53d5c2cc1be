#include "nodes/diarization/prompt_finder.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

namespace earmark::diarization {
namespace {

std::span<const std::uint32_t> words_in(const AudioFingerprint& fingerprint, Turn turn) {
  const auto at = [&](double time_s) {
    return fingerprint.words.begin() +
           std::clamp<long>(std::lround(time_s / AudioFingerprint::shift_s), 0,
                            std::ssize(fingerprint.words));
  };
  return {at(turn.start_s), at(turn.end_s)};
}

double speech_seconds(const AudioFingerprint& fingerprint, const Turns& turns) {
  std::size_t count = 0;
  for (const Turn& turn : turns) {
    const auto words = words_in(fingerprint, turn);
    count += words.size() - std::ranges::count(words, AudioFingerprint::blank);
  }
  return static_cast<double>(count) * AudioFingerprint::shift_s;
}

Turns whole_of(const AudioFingerprint& fingerprint) { return {{0, fingerprint.seconds()}}; }

/// For each other, what is shared with it. A poor codec breaks a copy into spans that stay in step,
/// so what lies between two such spans counts too.
std::map<std::int64_t, Turns> shared_with_each(std::span<const SharedSpan> spans) {
  constexpr double in_step_s = 0.1;
  std::map<std::int64_t, Turns> shared;
  std::map<std::int64_t, double> offsets_s;
  for (const SharedSpan& span : spans) {
    Turns& turns = shared[span.other];
    const double offset_s = span.other_start_s - span.start_s;
    if (turns.empty() || std::abs(offset_s - offsets_s[span.other]) > in_step_s) {
      turns.push_back({span.start_s});
    }
    turns.back().end_s = span.end_s;
    offsets_s[span.other] = offset_s;
  }
  return shared;
}

}  // namespace

AudioFingerprint only_within(const AudioFingerprint& fingerprint, const Turns& turns) {
  AudioFingerprint kept{std::vector(fingerprint.words.size(), AudioFingerprint::blank)};
  for (const Turn& turn : turns) {
    const auto words = words_in(fingerprint, turn);
    std::ranges::copy(words, kept.words.begin() + (words.data() - fingerprint.words.data()));
  }
  return kept;
}

Turns Recurrences::turns() const {
  Turns all;
  for (const Prompt& prompt : prompts) all.push_back(prompt.turn);
  return tidied(std::move(all));
}

PromptFinder::PromptFinder(const PromptOptions& options)
    : options_(options), prompts_(memory_words), recent_(memory_words) {}

void PromptFinder::remember_prompt(const AudioFingerprint& prompt) {
  prompts_.add(prompt, prompt_count_++);
}

void PromptFinder::remember_rest(const AudioFingerprint& rest, const std::string& recording) {
  recent_.add(rest, forgotten_ + std::ssize(remembered_));
  remembered_.push_back({recording, speech_seconds(rest, whole_of(rest)), rest.words.size()});
  remembered_words_ += rest.words.size();
  for (; remembered_words_ - remembered_.front().words >= memory_words; ++forgotten_) {
    remembered_words_ -= remembered_.front().words;
    remembered_.pop_front();
  }
}

const PromptFinder::Remembered& PromptFinder::remembered(std::int64_t number) const {
  return remembered_.at(number - forgotten_);
}

bool PromptFinder::is_copy(double speech_s, double shared_s) const {
  return speech_s - shared_s < std::max(options_.least_own_s, options_.least_own_share * speech_s);
}

void PromptFinder::note(Recurrences& found, Turn turn, std::int64_t number, double length_s) const {
  found.prompts.push_back({{std::max(turn.start_s - options_.margin_s, 0.0),
                            std::min(turn.end_s + options_.margin_s, length_s)},
                           number});
}

Recurrences PromptFinder::add(AudioFingerprint fingerprint, const std::string& recording) {
  const double length_s = fingerprint.seconds();
  const Turns whole = whole_of(fingerprint);
  Recurrences found;
  for (const SharedSpan& span : prompts_.find(fingerprint)) {
    note(found, {span.start_s, span.end_s}, span.other, length_s);
  }
  if (seconds_of(found.turns()) >= options_.whole_share * length_s) return {};
  fingerprint = only_within(fingerprint, without(whole, found.turns()));

  std::vector<SharedSpan> spans = recent_.find(fingerprint);
  std::erase_if(spans,
                [&](const auto& span) { return remembered(span.other).recording == recording; });
  const std::map<std::int64_t, Turns> shared = shared_with_each(spans);
  Turns with_any;
  for (const auto& [other, turns] : shared)
    with_any.insert(with_any.end(), turns.begin(), turns.end());
  const double speech_s = speech_seconds(fingerprint, whole);
  if (is_copy(speech_s, speech_seconds(fingerprint, tidied(with_any)))) return found;

  for (const SharedSpan& span : spans) {
    if (is_copy(remembered(span.other).speech_s,
                speech_seconds(fingerprint, shared.at(span.other)))) {
      continue;
    }
    const auto words = words_in(fingerprint, {span.start_s, span.end_s});
    note(found, {span.start_s, span.end_s}, prompt_count_, length_s);
    remember_prompt(found.new_prompts.emplace_back(AudioFingerprint{{words.begin(), words.end()}}));
  }
  found.rest = only_within(fingerprint, without(whole, found.turns()));
  remember_rest(found.rest, recording);
  return found;
}

}  // namespace earmark::diarization
