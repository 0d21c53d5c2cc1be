#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "nodes/diarization/audio_fingerprint.hpp"

namespace earmark::diarization {

/// A span's score is the sum of what each pair of words earns.
struct AlignmentOptions {
  /// A pair earns this, less its differing bits. Unrelated words differ in 16, and after a codec
  /// the same ones differ in 3 to 8.
  int break_even_bits = 11;
  int both_blank = -1;
  int one_blank = -2;
  int least_score = 280;
  int longest_fall = 100;  ///< A span ends where its score has fallen this far from the best.
  std::size_t candidates_per_word = 4;
};

/// Finds which of many fingerprints share sound with another. It takes 16 bytes for each word of
/// its capacity, which is rounded up to a power of two, and forgets the oldest to make room.
class FingerprintIndex {
 public:
  explicit FingerprintIndex(std::size_t capacity_words, const AlignmentOptions& options = {});

  /// `start_s` is where the fingerprint starts in the audio that has that number.
  void add(const AudioFingerprint& fingerprint, std::int64_t number, double start_s = 0);

  /// In order and without overlap, so sound that several share is reported for one of them.
  std::vector<SharedSpan> find(const AudioFingerprint& fingerprint) const;

 private:
  using Words = std::span<const std::uint32_t>;
  /// Positions count all the words ever added.
  struct Entry {
    std::int64_t begin = 0;
    std::int64_t end = 0;
    std::int64_t number = 0;
    double start_s = 0;
  };
  struct Alignment {
    SharedSpan span;
    std::int64_t end = 0;
    int score = 0;
  };

  std::size_t slot_of(std::int64_t position) const { return position & (words_.size() - 1); }
  std::optional<std::size_t> bucket_of(Words words, std::size_t at) const;
  int earned(std::uint32_t a, std::uint32_t b) const;
  /// Grows a span both ways from words[at] and the word at `position`, but not before `first`.
  Alignment align(Words words, std::int64_t first, std::int64_t at, std::int64_t position) const;

  AlignmentOptions options_;
  std::vector<std::uint32_t> words_;  ///< A ring, whose size is a power of two.
  /// Chains of the positions in a bucket, newest first, by their low 32 bits.
  std::vector<std::uint32_t> newest_;
  std::vector<std::uint32_t> older_;
  std::deque<Entry> entries_;
  std::int64_t end_ = 1;  ///< Position 0 is never used, so that it can end a chain.
};

}  // namespace earmark::diarization
