#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "apps/study/evaluation/bootstrap.hpp"
#include "apps/study/evaluation/updates.hpp"

namespace earmark::evaluation {

struct DetPoint {
  double false_alarm_rate = 0;
  double miss_rate = 0;
};

/// Probability densities in equal bins over all but the farthest scores.
struct ScoreDensities {
  double lowest = 0;
  double bin_width = 1;
  std::vector<double> targets;
  std::vector<double> nontargets;
};

/// All that is reported of one score file. Its size does not grow with the number of trials.
struct Evaluation {
  std::string label;
  scoring::Costs costs;
  Resampling resampling;
  KeyedRun run;  ///< Its tallies; the trials and models are gone.
  Summary all;
  std::vector<std::pair<lists::Gender, Summary>> by_gender;
  std::optional<UpdateCounts> updates;
  std::vector<DetPoint> det;  ///< Thinned to what a plot can show.
  ScoreDensities densities;

  /// Without a decision column, the metrics that come from it do not exist.
  bool has(Metric metric) const { return run.has_decisions || metric < Metric::actual_dcf; }
};

Evaluation evaluate(std::string label, KeyedRun run, const scoring::Costs& costs,
                    const Resampling& resampling);

/// Sentences on the trials that failed, were undecided, were repeated or did not join the key.
std::vector<std::string> caveats_of(const Evaluation& evaluation);

/// One line, without its end.
std::string json_of(const Evaluation& evaluation);

}  // namespace earmark::evaluation
