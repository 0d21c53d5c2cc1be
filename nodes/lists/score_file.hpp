#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/lists/trial_list.hpp"
#include "nodes/scoring/verdict.hpp"

namespace earmark::lists {

enum class ScoreFormat { tsv, nist, kaldi };

/// What a failed trial scores in the NIST and Kaldi formats, which have no word for it.
inline constexpr double failed_score = -1e9;

/// A trial as its row names it.
struct TrialName {
  std::string_view model;
  std::string_view segment;
  Side side = Side::unnamed;
  Gender gender = Gender::unknown;
  bool needs_side = false;  ///< Another side is tried too, so Kaldi's id becomes `segment:b`.
};

/// Writes scores so that they read back exactly.
class ScoreWriter {
 public:
  struct Options {
    ScoreFormat format = ScoreFormat::tsv;
    bool adapted = false;  ///< Adds TSV's `weight` column; NIST's mode is `u` instead of `n`.
    std::string training_condition = "1conv4w";  ///< NIST only.
    std::string test_condition = "1conv4w";
  };

  ScoreWriter(Options options, std::function<void(std::string_view)> sink);

  /// A score that is not finite makes a failed row.
  void write(const TrialName& trial, double score, scoring::Verdict verdict, double weight = 0);

  /// Hands the buffered rows to the sink. Call it after the last row.
  void flush();

 private:
  Options options_;
  std::function<void(std::string_view)> sink_;
  std::string buffer_;
};

/// The vectors run beside `list.trials`.
struct ScoreList {
  TrialList list;
  std::vector<double> scores;              ///< Minus infinity for a failed trial.
  std::vector<scoring::Verdict> verdicts;  ///< Empty when the file has no decisions.
  std::vector<float> weights;              ///< Empty unless the file records an adapted run's.
};

/// Any of the three formats, or `score enrolment test` as VoxCeleb's tools write.
ScoreList parse_scores(const ListText& list);

}  // namespace earmark::lists
