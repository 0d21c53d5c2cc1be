#pragma once

#include <functional>
#include <optional>
#include <span>

#include "apps/search/speakers/excerpts.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::speakers {

struct Verification {
  Sample sample;  ///< Of the excerpt's voice that is most like the speaker.
  /// Its weight is the one applied, and its decision is `failed` when the sample is.
  TrialResult trial{.decision = scoring::Verdict::failed};
  std::optional<std::int64_t> update;
};

struct VerifyOptions {
  graph::Feedback feedback = graph::Feedback::off;
  std::optional<double> false_alarm_rate;  ///< In place of the pipeline's decision.
};

/// Compares excerpts with one speaker, in order. With feedback, each is scored before the model
/// learns from it, and speech that is in the journal, even undone, is not learnt again.
class Verifier {
 public:
  /// Throws for an unknown name.
  Verifier(Database& database, const graph::System& system, const std::string& name,
           VerifyOptions options, const graph::Resources& resources);

  /// `report` gets a few results at a time, once their updates are saved.
  void verify(const Excerpts& excerpts,
              const std::function<void(std::span<const Verification>)>& report);

 private:
  std::vector<Verification> judge(std::vector<Sample> samples);
  void load_model();
  /// Allows for the result being the best of that many voices'.
  void decide(Verification& result, std::size_t voices) const;
  void learn(Verification& result, const graph::Values& speech);

  Database& database_;
  std::string name_;
  VerifyOptions options_;
  const graph::Resources& resources_;
  Extractor extractor_;
  Scorer scorer_;
  Models models_{database_, scorer_};
};

}  // namespace earmark::speakers
