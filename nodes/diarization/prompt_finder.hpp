#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "nodes/diarization/fingerprint_index.hpp"
#include "nodes/diarization/turns.hpp"

namespace earmark::diarization {

struct PromptOptions {
  /// Audio is a copy of other audio unless it has this much speech of its own, in seconds and as a
  /// share.
  double least_own_s = 2;
  double least_own_share = 0.1;
  double whole_share = 0.8;  ///< Audio of which prompts fill this much is a copy of them.
  double margin_s = 0.2;
};

/// What some audio holds of the audio before it.
struct Recurrences {
  struct Prompt {
    Turn turn;
    std::int64_t number = 0;  ///< The same wherever it comes.
  };
  std::vector<Prompt> prompts;
  // What there is to remember.
  std::vector<AudioFingerprint> new_prompts;
  AudioFingerprint rest;

  Turns turns() const;
};

/// Finds recorded prompts, such as greetings and announcements, in a series of recordings: speech
/// that comes again nearly sample for sample, and is only a part of both recordings. A copy of a
/// whole recording, or a clip from one, is no prompt. A prompt is known from its second occurrence.
/// It takes 8 MB, however long the series is.
class PromptFinder {
 public:
  explicit PromptFinder(const PromptOptions& options = {});

  /// Looks at one side of a window, and remembers it. Its fingerprint is blank outside speech.
  /// `recording` is equal for the windows and sides of one recording, which are not compared.
  Recurrences add(AudioFingerprint fingerprint, const std::string& recording);

  /// Given what add() remembered, in order, these bring a new finder to the same state.
  void remember_prompt(const AudioFingerprint& prompt);
  void remember_rest(const AudioFingerprint& rest, const std::string& recording);

  /// It remembers 87 minutes of prompts, and as much of the rest in case some of it comes again.
  static constexpr std::size_t memory_words = 1 << 18;

 private:
  struct Remembered {
    std::string recording;
    double speech_s = 0;
    std::size_t words = 0;
  };
  const Remembered& remembered(std::int64_t number) const;
  bool is_copy(double speech_s, double shared_s) const;
  void note(Recurrences& found, Turn turn, std::int64_t number, double length_s) const;

  PromptOptions options_;
  FingerprintIndex prompts_;
  FingerprintIndex recent_;
  std::int64_t prompt_count_ = 0;
  std::deque<Remembered> remembered_;
  std::int64_t forgotten_ = 0;
  std::size_t remembered_words_ = 0;
};

/// Blank outside the turns.
AudioFingerprint only_within(const AudioFingerprint& fingerprint, const Turns& turns);

}  // namespace earmark::diarization
