#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "nodes/diarization/diarization.hpp"

namespace earmark::diarization {

/// Finds which talkers of a recording's windows are one person, by their embeddings. It holds a
/// bounded number of those: when there are more people, it forgets the ones who spoke least.
class TalkerLinker {
 public:
  /// With a `count`, that many people are found, if there are that many talkers.
  explicit TalkerLinker(std::optional<std::size_t> count = {}, std::size_t most_remembered = 256)
      : count_(count), most_remembered_(most_remembered) {}

  /// The talkers are numbered on from those of the windows before.
  void add(const Diarization& window);

  /// For each talker the person, numbered from 0 in order of their first talkers.
  std::vector<std::size_t> finish();

 private:
  void merge(CountRange range);
  void forget_quietest();

  std::optional<std::size_t> count_;
  std::size_t most_remembered_;
  std::size_t windows_ = 0;
  Likeness likeness_;
  std::vector<Cluster> clusters_;
  std::vector<std::size_t> firsts_;   ///< Each cluster's first talker.
  std::vector<std::size_t> earlier_;  ///< For each talker, one before who is the same, or itself.
};

}  // namespace earmark::diarization
