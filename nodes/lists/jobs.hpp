#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "graph/job.hpp"
#include "nodes/lists/score_file.hpp"
#include "nodes/lists/trial_list.hpp"

// From list files to what the engine runs. A list that cannot be understood throws. Audio that
// cannot be found does not: its segment stays, and fails with that cause when it is decoded.
// Segments come without an identity; audio::identify gives them one.
namespace earmark::lists {

/// A file or pipe, up to the size limit for lists.
ListText load_list(const std::filesystem::path& path);

struct AudioAccess {
  std::filesystem::path folder;  ///< Optional; looked in before a list's own. May be Kaldi's.
  bool allow_commands = false;   ///< Whether a wav.scp may run programs.
};

/// A recording list or a Kaldi data folder as segments, in order, each with an audio::Source and
/// its row's labels. A row that repeats an earlier one is left out.
std::vector<graph::Segment> load_recordings(const std::filesystem::path& list,
                                            const AudioAccess& audio = {});

struct TrialFiles {
  std::filesystem::path enrolment;  ///< Without it, each model's name is its audio.
  std::filesystem::path trials;
  std::filesystem::path key;  ///< Without it, answers come from the trial list if it has them.
  AudioAccess audio;
};

struct ListProblem {
  enum class Kind { unknown_model, no_audio, trial_without_key, key_without_trial };
  Kind kind{};
  std::string message;  ///< Starts with the file and line.
};

struct TrialJob {
  /// Models have the label `gender` when a list gives it. Segments have no labels.
  graph::Job job;
  /// Its trials and models run beside the job's.
  TrialList listed;
  /// One for each unknown model and each missing file, and a tally for each kind of key problem.
  std::vector<ListProblem> problems;
  std::vector<bool> has_two_sides;  ///< Of each of `listed.segments`.

  /// For ScoreWriter; `trial` is a position in `job.trials`.
  TrialName trial_name(std::size_t trial) const;
};

TrialJob load_trial_job(const TrialFiles& files);

/// Permutes each model's trials among that model's places in the list. The order depends on the
/// seed, the model's name and its trials alone, and is the same on every platform.
void shuffle_trials(TrialJob& job, std::uint64_t seed);

}  // namespace earmark::lists
