#pragma once

#include "apps/search/speakers/models.hpp"

namespace earmark::speakers {

struct Verification {
  Sample sample;
  /// Its weight is the one applied, and its decision is `failed` when the sample is.
  Comparison comparison{.decision = scoring::Verdict::failed};
  std::optional<std::int64_t> update;
};

/// Compares excerpts with one speaker, in order. With feedback, each is scored before the model
/// learns from it, and speech that is in the journal, even undone, is not learnt again.
class Verifier {
 public:
  /// Throws for an unknown name.
  Verifier(Database& database, const graph::System& system, const std::string& name,
           graph::Feedback feedback, graph::Observer& observer);

  struct Heard {
    std::vector<Verification> results;
    std::vector<graph::Values> speech;
  };

  /// It may run beside any other call.
  Heard hear(std::span<const Excerpt> group) const;
  /// The group's updates are saved before it returns.
  std::vector<Verification> verify(Heard group);

 private:
  void learn(Verification& result, const graph::Values& speech);

  Database& database_;
  std::string name_;
  Printer printer_;
  Comparer comparer_;
  Models models_{database_, comparer_};
};

}  // namespace earmark::speakers
