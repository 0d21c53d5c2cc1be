#pragma once

#include <cstdint>
#include <vector>

#include "nodes/lists/key_join.hpp"
#include "nodes/lists/score_file.hpp"

namespace earmark::evaluation {

struct KeyedTrial {
  double score = 0;  ///< Minus infinity when it failed.
  std::uint32_t model = 0;
  float weight = 0;
  bool is_target = false;
  bool accepted = false;
};

/// The trials of a score file that its key answers.
struct KeyedRun {
  std::vector<KeyedTrial> trials;       ///< In the file's order.
  std::vector<lists::Gender> genders;   ///< Of each model.
  std::vector<std::uint32_t> speakers;  ///< Of each model. Models with a common target are one.
  bool has_decisions = false;
  bool is_adapted = false;
  std::size_t failed = 0;
  std::size_t unsure = 0;
  lists::TrialTally trials_without_key;
  lists::TrialTally keys_without_trial;
  lists::TrialTally repeated_trials;
};

/// Throws unless there are both target and non-target trials among them.
KeyedRun key_scores(const lists::ScoreList& scores, const lists::TrialList& key);

}  // namespace earmark::evaluation
