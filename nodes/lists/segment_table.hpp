#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "graph/job.hpp"
#include "nodes/lists/audio_finder.hpp"
#include "nodes/lists/jobs.hpp"
#include "nodes/lists/names.hpp"
#include "nodes/lists/recordings.hpp"

namespace earmark::lists {

/// Finds the audio that lists name, and makes one segment of each distinct file, side and span.
class SegmentTable {
 public:
  explicit SegmentTable(const AudioAccess& access);

  /// The utterances of a Kaldi data folder, or of its wav.scp; null for any other path.
  const std::vector<RecordingRow>* kaldi_recordings(const std::filesystem::path& list);

  /// The segment for a row of `list`, whose path may also be an utterance's id in a Kaldi folder:
  /// the audio folder, or the list's own.
  graph::Segment resolve(const RecordingRow& row, const std::filesystem::path& list);

  /// Adds that segment unless it is there already, and notes a problem if it has no audio.
  graph::SegmentId add(const RecordingRow& row, const std::filesystem::path& list);

  std::vector<graph::Segment> segments;
  std::vector<ListProblem> problems;

 private:
  struct Utterances {
    Names ids;
    std::vector<RecordingRow> recordings;
  };
  const Utterances& utterances_in(const std::filesystem::path& folder);
  graph::Segment locate(const RecordingRow& row, const std::filesystem::path& folder);

  AudioAccess access_;
  AudioFinder finder_;
  std::map<std::string, Utterances> kaldi_folders_;
  Names places_;
};

/// Equal for two segments when they are the same file, side and span.
std::string place_of(const graph::Segment& segment);

/// Why a segment has no audio; empty when it has.
const std::string& fault_of(const graph::Segment& segment);

}  // namespace earmark::lists
