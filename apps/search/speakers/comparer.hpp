#pragma once

#include "apps/search/speakers/printer.hpp"
#include "graph/trial_plan.hpp"
#include "nodes/scoring/verdict.hpp"

namespace earmark::speakers {

/// A pipeline's trial outputs.
struct Comparison {
  double score = 0;
  double chance = 1;  ///< That one impostor scores this high.
  scoring::Verdict decision = scoring::Verdict::unsure;
  bool is_familiar = true;  ///< Whether the audio is like what the system was fitted to.
  double weight = 0;        ///< The gate's; 0 without adaptation.
};

/// A system from its prints on: models, trials and updates. Thread-safe.
class Comparer {
 public:
  /// Throws when the system lacks the outputs `score` and `chance`, or cannot adapt as asked.
  Comparer(graph::System system, graph::Feedback feedback, graph::Observer& observer);
  Comparer(const Comparer&) = delete;
  Comparer& operator=(const Comparer&) = delete;

  const graph::System& system() const { return system_; }
  const std::string& fingerprint() const { return fingerprint_; }
  bool adapts() const { return trials_.updates(); }
  bool can_update() const { return system_.pipeline.update.has_value(); }

  graph::Values values_of(const graph::Snapshot& print) const;
  void enrol(graph::Model& model, const graph::Snapshot& print) const;
  /// `print_of` is called once for each of `count`, on any thread.
  void enrol(graph::Model& model, std::size_t count,
             const std::function<graph::Snapshot(std::size_t)>& print_of) const;
  Comparison compare(const graph::Model& model, const graph::Values& speech) const;
  void update(graph::Model& model, const graph::Values& speech, double weight) const;

 private:
  graph::System system_;
  std::string fingerprint_;
  TimingOnly observer_;
  graph::Resources resources_{.observer = &observer_};
  graph::SegmentChain chain_;
  std::optional<std::size_t> score_;
  std::optional<std::size_t> chance_;
  std::optional<std::size_t> decision_;
  std::optional<std::size_t> familiar_;
  graph::TrialPlan trials_;
  graph::TrialPlan replay_;  ///< Needs no gate, since the weights are on record.
};

}  // namespace earmark::speakers
