#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "nodes/diarization/diarization.hpp"
#include "nodes/neural/segmentation.hpp"

// From the segmentation's local talkers to utterances that can be embedded, and from the
// utterances' talkers back to turns.

namespace earmark::neural {

/// For each of `count` frames the talker whose turn it is in, or Segmentation::nobody.
std::vector<std::int32_t> talker_of_frames(const diarization::Diarization& guide,
                                           std::size_t count);

/// Speech that both the segmentation and the guide give to one talker. Each misses changes of
/// talker that the other finds. No frame in which one person talks is in two utterances.
struct Utterance {
  std::int32_t local_talker = 0;
  std::int32_t guide_talker = Segmentation::nobody;
  std::vector<std::size_t> frames;  ///< In order.
  /// It is all that a local talker says, since too little of that is clean speech.
  bool is_doubtful = false;
  /// Most of it is speech to the segmentation alone, so it may be music, noise or crosstalk.
  bool may_be_noise = false;

  double seconds() const { return static_cast<double>(frames.size()) * Segmentation::shift_s; }
};

struct UtteranceOptions {
  double shortest_s = 0.5;
  double shortest_doubtful_s = 0.25;
  /// Both can miss a change of talker, mostly at a pause. So more speech than this is cut at its
  /// longest pause that leaves `shortest_part_s` on each side.
  double longest_s = 4;
  double shortest_part_s = 1.2;
};

/// Leaves out pauses and overlapping talk. `speech` and `guide` have the segmentation's frames.
std::vector<Utterance> utterances_of(const Segmentation& segmentation, const sad::Speech& speech,
                                     std::span<const std::int32_t> guide,
                                     const UtteranceOptions& options = {});

struct TurnOptions {
  /// A shorter run of one talker is the network wavering, and counts as a pause.
  double shortest_run_s = 0.2;
  double longest_pause_s = 2;
  /// With this much overlapping talk in a window of one talker, there is a second.
  std::optional<double> least_unknown_s = 1;
  double margin_s = 0.1;  ///< For weak sounds at a turn's edges.
};

/// Each talker's turns, given the utterances' talkers. A local talker's frame goes with the
/// nearest of their utterances. Where that would make someone overlap themselves, the other voice
/// is whoever else talks nearest. A turn runs on through a pause within the guide's turns.
std::vector<diarization::Turns> turns_of(const Segmentation& segmentation,
                                         std::span<const Utterance> utterances,
                                         std::span<const std::optional<std::size_t>> talkers,
                                         std::span<const std::int32_t> guide,
                                         const TurnOptions& options = {});

/// Frames, which are in order, as times.
diarization::Turns times_of(std::span<const std::size_t> frames);

}  // namespace earmark::neural
