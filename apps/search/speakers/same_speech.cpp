#include "apps/search/speakers/same_speech.hpp"

#include <algorithm>

namespace earmark::speakers {
namespace {

using diarization::AudioFingerprint;

/// Turns that were cut apart can still overlap by a rounding.
constexpr double least_overlap_s = 0.05;

double changing_seconds(const AudioFingerprint& fingerprint) {
  const auto blanks = std::ranges::count(fingerprint.words, AudioFingerprint::blank);
  return fingerprint.seconds() - static_cast<double>(blanks) * AudioFingerprint::shift_s;
}

}  // namespace

std::vector<std::int64_t> landmarks_of(const AudioFingerprint& fingerprint) {
  constexpr std::size_t gap_words = 5;
  constexpr std::uint32_t steady_bits = 10;
  constexpr std::uint32_t mask = (1U << steady_bits) - 1;
  constexpr std::uint32_t kept_share = 8;
  constexpr std::size_t most = 256;
  const std::vector<std::uint32_t>& words = fingerprint.words;
  std::vector<std::int64_t> keys;
  for (std::size_t at = 0; at + gap_words < words.size() && keys.size() < most; ++at) {
    const std::uint32_t first = words[at], second = words[at + gap_words];
    if (first == AudioFingerprint::blank || second == AudioFingerprint::blank) continue;
    // Chosen by their value, so that two cuts of the same speech choose the same.
    const std::uint32_t key = (first & mask) | (second & mask) << steady_bits;
    if (key * 0x9e3779b1U < UINT32_MAX / kept_share) keys.push_back(key);
  }
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

bool overlap(const Origin& first, const Origin& second) {
  return first.side == second.side &&
         seconds_of(first.turns) - seconds_of(without(first.turns, second.turns)) >=
             least_overlap_s;
}

Turns not_shared(const Origin& origin, const Origin& other) {
  if (origin.content == other.content && origin.side == other.side)
    return without(origin.turns, other.turns);
  // A fingerprint's time runs through the turns end to end, and is blind to the pauses at its
  // edges.
  constexpr double margin_s = 1;
  Turns shared;
  for (const auto& span : shared_spans(origin.fingerprint, other.fingerprint)) {
    double passed_s = 0;
    for (const diarization::Turn& turn : origin.turns) {
      const double start_s =
          std::max(turn.start_s, turn.start_s + span.start_s - margin_s - passed_s);
      const double end_s = std::min(turn.end_s, turn.start_s + span.end_s + margin_s - passed_s);
      if (start_s < end_s) shared.push_back({start_s, end_s});
      passed_s += turn.end_s - turn.start_s;
    }
  }
  return without(origin.turns, tidied(shared));
}

bool share_speech(const Origin& first, const Origin& second) {
  if (first.audio_hash == second.audio_hash) return true;
  if (first.content == second.content && overlap(first, second)) return true;
  if (first.fingerprint.words.empty() || second.fingerprint.words.empty()) return false;
  double shared_s = 0;
  for (const auto& span : shared_spans(first.fingerprint, second.fingerprint)) {
    shared_s += span.end_s - span.start_s;
  }
  return shared_s >
         std::min(changing_seconds(first.fingerprint), changing_seconds(second.fingerprint)) / 2;
}

}  // namespace earmark::speakers
