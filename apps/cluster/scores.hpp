#pragma once

#include <functional>

#include "apps/cluster/shard.hpp"
#include "graph/resources.hpp"
#include "graph/results.hpp"
#include "graph/system.hpp"
#include "nodes/lists/jobs.hpp"

// The second stage of a sharded trial list, and its merge. Models are dealt out to the shards, so
// each model meets all its trials in order, as adaptation needs.
namespace earmark::cluster {

/// A ShardFile's `job`. It leaves out the audio, of which a shard knows only its own.
std::string score_job_hash(const graph::System& system, const lists::TrialJob& trials,
                           graph::Feedback feedback, const lists::ScoreWriter::Options& format);

/// A ShardFile's `contents`.
struct ScoreShare {
  std::size_t trial_count = 0;        ///< In the whole list.
  std::vector<std::uint32_t> trials;  ///< Where this shard's are in it.
  std::string lines;                  ///< The score file's header, then a line for each of those.
  std::size_t failed_count = 0;
  std::size_t unfamiliar_count = 0;
  std::vector<std::string> failures;
  std::map<std::size_t, std::array<std::string, 2>> heard;  ///< Segments' names and identities.

  void fields(auto& visit) {
    visit(trial_count, trials, lines, failed_count, unfamiliar_count, failures, heard);
  }

  /// Notes the failures, and what audio the results came from.
  void record(const graph::Job& job, const graph::Results& results);
};

/// Drops the other shards' models and trials.
ScoreShare keep_share(lists::TrialJob& trials, Shard shard);

struct ScoredShare {
  ShardFile file;
  std::size_t scored_count = 0;
};

/// Runs the shard's trials, which are all that it leaves in `trials`.
ScoredShare score_share(const graph::System& system, lists::TrialJob& trials, Shard shard,
                        graph::Feedback feedback, const lists::ScoreWriter::Options& format,
                        const graph::Resources& resources);

struct MergedScores {
  std::size_t trial_count = 0;
  std::size_t failed_count = 0;
  std::size_t unfamiliar_count = 0;
  std::vector<std::string> failures;  ///< Each once.
};

/// Gives `write` the file that one process writes. Throws first if the shards heard different audio
/// or do not hold each trial once.
MergedScores merge_scores(std::vector<ShardFile> files,
                          const std::function<void(std::string_view)>& write);

}  // namespace earmark::cluster
