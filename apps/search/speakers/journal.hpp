#pragma once

#include <array>

#include "apps/search/speakers/database.hpp"
#include "apps/search/speakers/origin.hpp"

// All that a speaker's model has taken in, or must not. Changes need a write transaction.
namespace earmark::speakers {

struct JournalEntry {
  /// The user has reviewed a match of the last two kinds.
  enum class Kind { enrolment, update, confirmed, rejected };
  static constexpr std::array<std::string_view, 4> kind_names{"enrolment", "update", "confirmed",
                                                              "rejected"};
  Kind kind = Kind::enrolment;
  Origin origin;
  double speech_s = 0;
  std::optional<double> score;  ///< Against the model as it was before.
  std::optional<double> chance;
  double weight = 0;  ///< At 0 there is no voiceprint, and the model is as without it.
  std::optional<std::int64_t> file;  ///< The scanned file that made the update.
  std::int64_t id = 0;
  bool is_undone = false;

  bool counts() const { return weight > 0 && !is_undone; }
  graph::Weight update_weight() const { return {weight, kind == Kind::confirmed}; }
};

/// Oldest first, and without their fingerprints.
std::vector<JournalEntry> history_of(Database& database, const Speaker& speaker);

/// With its fingerprint.
JournalEntry whole_entry(Database& database, std::int64_t id);

/// The speaker's entries, undone ones too, that share speech with `origin`, oldest first.
std::vector<JournalEntry> entries_sharing(Database& database, const Speaker& speaker,
                                          const Origin& origin);
/// Those of them that the user has confirmed, rejected or undone.
std::vector<JournalEntry> corrections_sharing(Database& database, const Speaker& speaker,
                                              const Origin& origin);

/// Returns the entry's id. `voiceprint` may be null at weight 0.
std::int64_t add_entry(Database& database, Speaker& speaker, const JournalEntry& entry,
                       const graph::Snapshot& voiceprint);
graph::Snapshot voiceprint_of(Database& database, const JournalEntry& entry);

/// Takes an entry out of the model and deletes its voiceprint. The entry stays, to keep that speech
/// from being learnt again. Throws for the last enrolment.
void undo(Database& database, Speaker& speaker, const JournalEntry& entry);
/// Takes an entry out as if it had never been.
void erase_entry(Database& database, Speaker& speaker, const JournalEntry& entry);

/// Reads stored turns, which are never empty.
Turns turns_from(const Database& database, std::string_view stored);
/// Reads a stored fingerprint; format 1 has none.
diarization::AudioFingerprint fingerprint_from(std::string_view stored);

}  // namespace earmark::speakers
