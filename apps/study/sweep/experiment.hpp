#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "apps/study/evaluation/updates.hpp"
#include "apps/study/sweep/offline.hpp"
#include "graph/once_observer.hpp"
#include "graph/resources.hpp"
#include "graph/results.hpp"
#include "graph/system.hpp"
#include "nodes/lists/jobs.hpp"
#include "nodes/scoring/metrics.hpp"

namespace earmark::study {

/// How to run a trial list, and how to judge the scores.
struct Design {
  graph::Feedback feedback = graph::Feedback::off;
  std::optional<Donors> offline;  ///< Takes the place of `feedback`.
  std::size_t offline_updates = 4;
  std::size_t seeds = 0;  ///< Shuffles by each seed from 1 to this; 0 keeps the list's order.
  scoring::Costs costs;
};

/// One quantity over the seeds.
struct Figure {
  std::string name;
  evaluation::ScoreMoments moments;
};

using Figures = std::vector<Figure>;

/// Measures systems on one keyed trial list. A segment is prepared once for all the systems that
/// share a front end, and each failure is reported once.
class Experiment {
 public:
  Experiment(lists::TrialJob trials, const Design& design, const graph::Resources& resources);

  /// One row; offline, a row for each number of updates from 0. The system must output `score`.
  std::vector<Figures> measure(const graph::System& system);

 private:
  /// Unadapted scores, which do not depend on the order of trials.
  using Baseline = std::map<std::pair<graph::ModelId, graph::SegmentId>, double>;

  /// The answers reach the pipeline only under Feedback::oracle.
  graph::Results run(const graph::System& system, graph::Job job, graph::Feedback feedback);
  Baseline baseline_of(const graph::System& system);
  void add_online(const graph::System& system, const graph::Job& job, Figures& row);
  void add_offline(const graph::System& system, const graph::Job& job, const Baseline& baseline,
                   std::vector<Figures>& rows);

  lists::TrialJob trials_;
  Design design_;
  graph::OnceObserver observer_;
  graph::TemporaryCache prepared_;
  graph::Resources resources_;
};

}  // namespace earmark::study
