#pragma once

#include <mutex>

#include "apps/search/speakers/comparer.hpp"
#include "apps/search/speakers/journal.hpp"

namespace earmark::speakers {

struct Profile {
  Speaker speaker;
  graph::Model model;
  std::string failure;  ///< Why there is no model.
  bool is_saved = true;
};

/// Some speakers' models, kept in step with a database that other processes may change. A model
/// is its enrolments, then its updates in order and with their recorded weights.
class Models {
 public:
  enum class OnFailure { stop, keep_going };

  Models(Database& database, const Comparer& comparer) : database_(database), comparer_(comparer) {}

  /// Holds these speakers from now on, and reads or replays those that have changed. It needs the
  /// transaction in which they were read.
  void load(std::span<const Speaker> speakers, OnFailure on_failure = OnFailure::stop);
  std::span<Profile> profiles() { return profiles_; }

  /// Journals an update and applies it; returns its id. It needs the transaction of load().
  std::int64_t learn(Profile& profile, const Entry& entry, const graph::Snapshot& print,
                     const graph::Values& speech);

  bool has_unsaved() const;
  /// Spares later commands the replay. It needs a write transaction.
  void save();

 private:
  bool restore(Profile& profile);
  void replay(Profile& profile);

  Database& database_;
  const Comparer& comparer_;
  std::mutex database_mutex_;
  std::vector<Profile> profiles_;
};

}  // namespace earmark::speakers
