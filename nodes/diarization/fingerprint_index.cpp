#include "nodes/diarization/fingerprint_index.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace earmark::diarization {
namespace {

/// A key is the lowest bits, which are the steadiest, of two words that are this far apart.
constexpr std::size_t key_gap_words = 5;
constexpr std::uint32_t key_bits_per_word = 10;
/// Most candidates are dismissed on this many words.
constexpr std::int64_t glance_words = 16;

/// Without the instruction, which the x86-64 baseline lacks, std::popcount is a call.
int count_bits(std::uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return static_cast<int>(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

}  // namespace

FingerprintIndex::FingerprintIndex(std::size_t capacity_words, const AlignmentOptions& options)
    : options_(options),
      words_(std::bit_ceil(capacity_words)),
      newest_(std::min(2 * words_.size(), std::size_t{1} << 2 * key_bits_per_word)),
      older_(words_.size()) {}

std::optional<std::size_t> FingerprintIndex::bucket_of(Words words, std::size_t at) const {
  if (at + key_gap_words >= words.size()) return {};
  const std::uint32_t first = words[at], second = words[at + key_gap_words];
  if (first == AudioFingerprint::blank || second == AudioFingerprint::blank) return {};
  constexpr std::uint32_t mask = (1U << key_bits_per_word) - 1;
  return ((first & mask) | (second & mask) << key_bits_per_word) & (newest_.size() - 1);
}

int FingerprintIndex::earned(std::uint32_t a, std::uint32_t b) const {
  if (a == AudioFingerprint::blank || b == AudioFingerprint::blank) {
    return a == b ? options_.both_blank : options_.one_blank;
  }
  return options_.break_even_bits - count_bits(a ^ b);
}

void FingerprintIndex::add(const AudioFingerprint& fingerprint, std::int64_t number,
                           double start_s) {
  const Words words = fingerprint.words;
  if (words.empty()) return;
  entries_.push_back({end_, end_ + std::ssize(words), number, start_s});
  for (std::size_t at = 0; at < words.size(); ++at, ++end_) {
    words_[slot_of(end_)] = words[at];
    if (const auto bucket = bucket_of(words, at)) {
      older_[slot_of(end_)] = std::exchange(newest_[*bucket], static_cast<std::uint32_t>(end_));
    }
  }
  while (entries_.front().end <= end_ - std::ssize(words_)) entries_.pop_front();
}

FingerprintIndex::Alignment FingerprintIndex::align(Words words, std::int64_t first,
                                                    std::int64_t at, std::int64_t position) const {
  const auto earned_at = [&](std::int64_t away) {
    return earned(words[at + away], words_[slot_of(position + away)]);
  };
  int glance = 0;
  for (std::int64_t away = std::max(-at, -glance_words / 2);
       away < std::min(std::ssize(words) - at, glance_words / 2); ++away) {
    glance += earned_at(away);
  }
  if (glance < glance_words) return {};

  const Entry& entry = *std::ranges::upper_bound(entries_, position, {}, &Entry::end);
  Alignment alignment;
  const auto grow = [&](std::int64_t from, std::int64_t step, std::int64_t most) {
    std::int64_t length = 0;
    int score = alignment.score;
    for (std::int64_t i = 0; i < most && alignment.score - score < options_.longest_fall; ++i) {
      score += earned_at(from + i * step);
      if (score <= alignment.score) continue;
      alignment.score = score;
      length = i + 1;
    }
    return length;
  };
  const std::int64_t oldest = std::max(entry.begin, end_ - std::ssize(words_));
  const std::int64_t before = grow(-1, -1, std::min(at - first, position - oldest));
  alignment.end = at + grow(0, 1, std::min(std::ssize(words) - at, entry.end - position));
  const auto time_of = [](std::int64_t count) { return count * AudioFingerprint::shift_s; };
  alignment.span = {time_of(at - before), time_of(alignment.end),
                    entry.start_s + time_of(position - before - entry.begin), entry.number};
  return alignment;
}

std::vector<SharedSpan> FingerprintIndex::find(const AudioFingerprint& fingerprint) const {
  const Words words = fingerprint.words;
  const std::int64_t held = std::min(end_ - 1, std::ssize(words_));
  std::vector<SharedSpan> spans;
  for (std::int64_t first = 0, at = 0; at < std::ssize(words); ++at) {
    const auto bucket = bucket_of(words, at);
    if (!bucket) continue;
    Alignment best;
    std::uint32_t link = newest_[*bucket];
    for (std::size_t tried = 0; tried < options_.candidates_per_word; ++tried) {
      const std::int64_t age = static_cast<std::uint32_t>(end_ - link);
      if (link == 0 || age == 0 || age > held) break;
      // A key is often met a word or two beside the true alignment.
      Alignment found = align(words, first, at, end_ - age);
      for (const std::int64_t beside : {age - 1, age + 1}) {
        if (found.score < options_.least_score / 4 || beside < 1 || beside > held) continue;
        found =
            std::ranges::max(found, align(words, first, at, end_ - beside), {}, &Alignment::score);
      }
      if (found.score > best.score) best = found;
      link = older_[slot_of(end_ - age)];
    }
    if (best.score < options_.least_score) continue;
    spans.push_back(best.span);
    first = best.end;
    at = std::max(at, first - 1);
  }
  return spans;
}

}  // namespace earmark::diarization
