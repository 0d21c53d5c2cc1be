#pragma once

#include <functional>
#include <optional>

#include "apps/search/speakers/extractor.hpp"
#include "nodes/diarization/audio_fingerprint.hpp"

// The audio that `enroll` and `verify` are given, on its way to voiceprints.
namespace earmark::speakers {

/// Part of a recording that the user says is one person's.
struct Excerpt {
  audio::Source source;
  std::string location;
  Turns turns;          ///< When there are any, only these parts of the source's span.
  std::string speaker;  ///< Whose it is, for an enrolment.
  std::string gender;   ///< May be empty.
  /// Whether to take all of it as one talker's without a check, as when the user has marked turns.
  bool is_trusted = false;
  std::optional<int> voice;  ///< Which of its voices to enrol, if the user has said.
};

/// Gives the next, or nothing at the end.
using Excerpts = std::function<std::optional<Excerpt>()>;

struct TimeSpan {
  double start_s = 0;
  std::optional<double> end_s;
};

/// The audio in files, folders and archives, each cut to `span`. What cannot be opened is there
/// too, and fails when it is read. It throws at the end if there was no audio. The
/// `database` is left unopened, should it lie among them.
Excerpts walk_excerpts(std::vector<std::string> paths, TimeSpan span,
                       const std::filesystem::path& database, graph::Observer& observer);

struct Sample {
  Excerpt excerpt;
  Origin origin;
  graph::Snapshot voiceprint;  ///< Null after a failure, and for several voices.
  double speech_s = 0;
  std::vector<std::string> remarks;
  graph::Failure failure;
  int voice = 1;  ///< Its number among the voices of the excerpt.

  // An excerpt with several voices has a sample for each, and no voiceprint of its own.
  std::vector<Sample> voices;
  diarization::AudioFingerprint voices_fingerprint;
  std::vector<std::string> hints;  ///< Lines that follow a failure, to help choose a voice.
};

/// One of a sample's voices, with the excerpt and the remarks of the whole.
Sample sample_of_voice(const Sample& whole, const Sample& voice);

/// Runs the excerpts through the flow graph, and hands `take` their samples in order.
void extract_samples(const Excerpts& excerpts, const Extractor& extractor,
                     const graph::Resources& resources,
                     const std::function<void(std::vector<Sample>)>& take);

/// One excerpt, through the same steps on the calling thread.
Sample extract_sample(Excerpt excerpt, const Extractor& extractor);

}  // namespace earmark::speakers
