#pragma once

#include <functional>
#include <optional>
#include <string>

#include "graph/joined_trials.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/scoring/verdict.hpp"

namespace earmark::speakers {

/// A trial's outputs, by their meaning.
struct TrialResult {
  double score = 0;
  double chance = 1;  ///< That one impostor scores this high.
  scoring::Verdict decision = scoring::Verdict::unsure;
  bool is_familiar = true;  ///< Whether the audio is like what the system was fitted to.
  double weight = 0;        ///< The gate's; 0 without adaptation.
};

/// A system from its voiceprints on. Thread-safe.
class Scorer {
 public:
  /// Throws when the system lacks the outputs `score` and `chance`, or cannot adapt as asked.
  Scorer(graph::System system, graph::Feedback feedback, graph::Observer& observer);
  Scorer(const Scorer&) = delete;
  Scorer& operator=(const Scorer&) = delete;

  const graph::System& system() const { return system_; }
  const std::string& fingerprint() const { return fingerprint_; }
  const graph::TrialExecutor& executor() const { return executor_; }
  bool adapts() const { return executor_.adapts(); }

  /// Takes a voiceprint through the segment nodes that come after it.
  graph::Values values_of(const graph::Snapshot& voiceprint) const;
  void enrol(graph::Model& model, const graph::Snapshot& voiceprint) const;
  /// `voiceprint_of` is called once for each of `count`, on any thread.
  void enrol(graph::Model& model, std::size_t count,
             const std::function<graph::Snapshot(std::size_t)>& voiceprint_of) const;
  TrialResult result_of(const graph::Outcome& outcome) const;
  TrialResult compare(const graph::Model& model, const graph::Values& speech) const;
  /// Whether this trial shows the model to match, or to have learnt, more people than one. The gate
  /// is then shut.
  bool is_many_people(const graph::Model& model, const graph::Values& speech) const;

  void update(graph::Model& model, const graph::Values& speech, graph::Weight weight) const;

 private:
  graph::System system_;
  std::string fingerprint_;
  graph::Resources resources_;
  std::vector<graph::Step> steps_;
  graph::TrialExecutor executor_;
  std::optional<graph::TrialExecutor> up_to_gate_;  ///< When the gate reads a vector comparison.
  std::size_t score_;
  std::size_t chance_;
  std::optional<std::size_t> decision_;
  std::optional<std::size_t> familiar_;
};

}  // namespace earmark::speakers
