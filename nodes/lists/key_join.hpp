#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nodes/lists/trial_list.hpp"

namespace earmark::lists {

/// How many trials have some fault, and the first of them as TrialList::describe gives it.
struct TrialTally {
  std::size_t count = 0;
  std::string first;

  void add(const TrialList& list, const ListedTrial& trial) {
    if (count++ == 0) first = list.describe(trial);
  }
};

struct KeyJoin {
  std::vector<std::optional<bool>> is_target;  ///< Of each trial.
  std::vector<Gender> genders;                 ///< Of each model, from either list.
  TrialTally trials_without_key;
  TrialTally keys_without_trial;
  TrialTally repeated_trials;
};

/// Joins by model, segment and side; either list may lack the sides. Throws when the key
/// contradicts itself, or when the missing side decides the answer.
KeyJoin join_key(const TrialList& list, const TrialList& key);

}  // namespace earmark::lists
