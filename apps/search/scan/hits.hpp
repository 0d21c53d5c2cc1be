#pragma once

#include "apps/search/speakers/records.hpp"
#include "nodes/export/keys.hpp"
#include "nodes/scoring/verdict.hpp"

namespace earmark::scan {

/// A speaker talks on one side from `start_s` to `end_s`.
struct Hit {
  std::string speaker;
  int side = 0;
  double start_s = 0;
  double end_s = 0;
  double score = 0;
  scoring::Verdict decision = scoring::Verdict::unsure;
};

/// Joins one recording's turns into hits, across pauses and the edges of windows. The hits are in
/// order of their start, and the same however the turns are handed in.
class HitJoiner {
 public:
  /// `turns` are all that start before `until_s`. Returns the hits that no later one can extend.
  std::vector<Hit> add(std::vector<Hit> turns, double until_s);

 private:
  std::vector<Hit> open_;
};

/// Hits as lines of text.
class HitFormat {
 public:
  enum class Kind { tsv, json, rttm };

  /// RTTM needs the scan's PATH `arguments`, to give each recording the key that `run` does.
  HitFormat(Kind kind, bool shows_unsure, const std::vector<std::string>& arguments = {});

  /// Must be told of each recording in the walk's order, as one with no hit can take a key too.
  void meet(const std::string& path);
  std::string header() const;
  /// Empty for a hit that is not shown.
  std::string line(const std::string& path, const Hit& hit) const;

 private:
  Kind kind_;
  bool shows_unsure_;
  speakers::RecordFormat records_;
  mutable exports::RecordingKeys keys_;
};

}  // namespace earmark::scan
