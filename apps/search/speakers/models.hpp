#pragma once

#include <mutex>

#include "apps/search/speakers/journal.hpp"
#include "apps/search/speakers/scorer.hpp"

namespace earmark::speakers {

struct Profile {
  Speaker speaker;
  graph::Model model;
  graph::Failure failure;  ///< Why there is no model.
  bool is_saved = true;
};

/// The model that the speaker's enrolments give alone.
graph::Model enrolled_model(Database& database, const Scorer& scorer, const Speaker& speaker);

/// Some speakers' models, kept in step with a database that other processes may change. A model
/// is its enrolments, then its updates in order and with their recorded weights.
class Models {
 public:
  enum class OnFailure { stop, keep_going };

  Models(Database& database, const Scorer& scorer) : database_(database), scorer_(scorer) {}

  /// Holds these speakers from now on, and reads or replays those that have changed. It needs the
  /// transaction in which they were read.
  void load(std::span<const Speaker> speakers, OnFailure on_failure = OnFailure::stop);
  std::span<Profile> profiles() { return profiles_; }
  /// Those of the profiles, until the next load().
  std::span<const graph::Model* const> models() const { return models_; }

  /// Journals an update and applies it; returns its id. The same speech counts once: nothing is
  /// learnt of what is in the journal, even undone, unless it replaces a shorter update, as when a
  /// file has grown. It needs the transaction of load().
  std::optional<std::int64_t> learn(Profile& profile, const JournalEntry& entry,
                                    const graph::Snapshot& voiceprint, const graph::Values& speech);

  bool has_unsaved() const;
  /// Spares later commands the replay. It needs a write transaction.
  void save();

 private:
  bool restore(Profile& profile);
  void replay(Profile& profile);

  Database& database_;
  const Scorer& scorer_;
  std::mutex database_mutex_;
  std::vector<Profile> profiles_;
  std::vector<const graph::Model*> models_;
};

}  // namespace earmark::speakers
