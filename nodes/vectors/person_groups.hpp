#pragma once

#include "nodes/vectors/neighbours.hpp"

namespace earmark::vectors {

/// Two recordings' likeness is their cosine over what their amounts of speech allow. Those marked
/// "times" are multiples of `same_voice`, the likeness of one person in the training audio.
struct GroupingOptions {
  /// In unfamiliar audio one person must be this many times alike, and this many times more alike
  /// than the least alike tenth of the recordings.
  double least_times = 1.6;
  double gap_times = 1.15;
  /// This many times alike is enough, so that one person's own folder is one person, unless the
  /// recordings share a texture as extreme as a wrong speed's.
  double most_times = 1.8;
  double extreme_texture = 15;
  double familiar_texture = 0.35;  ///< The most that two familiar recordings share,
  double familiar_length = 2;      ///< and the most that the squares of their textures average.

  /// A group with this many recordings, and this share of them, would be its own neighbours. It
  /// stays whole if it is this many times more alike within than to the nearest few outside, or
  /// this many times alike.
  std::size_t large_count = 6;
  double large_share = 0.08;
  double apart_times = 0.5;
  double surely_times = 2.1;

  /// No other group grows beyond this, or a crowd in one condition could hide in it.
  std::size_t most_recordings = 15;

  /// Other groups are joined at this normalised score. Joining two people hides the very
  /// strangers who score highest, while splitting one only costs matches, so it is high.
  double joining_score = 3.2;
  int rounds = 3;
  std::size_t nearest = 20;
  /// In the first round a person may still be in many groups, so it looks past this share of the
  /// groups and takes this share as neighbours.
  double first_skipped = 0.05;
  double first_nearest = 0.15;
};

/// Positions of recordings, rising within each group and from each group's first to the next's.
using PersonGroups = std::vector<std::vector<std::size_t>>;

/// Sorts unlabelled recordings into people by average-linkage clustering: first by plain likeness,
/// and then again by scores that are normalised against the groups found so far.
PersonGroups group_by_person(std::span<const Person> recordings, const CosineScale& scale,
                             double same_voice, const GroupingOptions& options = {});

}  // namespace earmark::vectors
