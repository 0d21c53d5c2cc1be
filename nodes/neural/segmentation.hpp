#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "nodes/audio/waveform.hpp"
#include "nodes/neural/network.hpp"
#include "nodes/sad/speech.hpp"

namespace earmark::neural {

/// Who talks in each frame. The network hears a few seconds at a time, so its talkers are local: a
/// person has another number in each chunk.
struct Segmentation {
  static constexpr std::string_view port_name = "segmentation";
  static constexpr double shift_s = 0.01;
  static constexpr std::int32_t nobody = -1;

  /// The second is `nobody` unless two talk at once.
  using Frame = std::array<std::int32_t, 2>;
  std::vector<Frame> frames;

  void fields(auto& visit) { visit(frames); }
};

struct SegmentationOptions {
  /// The network hears only what is this near to speech, so silence and music cost nothing.
  double reach_s = 0.5;
  /// It also hears gaps of up to this length, which in a meeting often hold faint speech.
  double longest_gap_s = 3;
  /// A chunk is ended at a change of talker in this last part of it, where the network has heard
  /// too little of the new voice. The next chunk starts there.
  double most_overlap_s = 2;
  Precision precision = Precision::fastest;
};

/// A powerset segmentation network (Plaquet and Bredin, 2023) as sherpa-onnx exports pyannote's.
/// It is the trained part of `neural.segment`.
class Segmenter {
 public:
  static constexpr std::string_view port_name = "segmenter";

  Segmenter() = default;
  /// See find_network() for `file`.
  explicit Segmenter(const std::string& file);

  /// It has a frame for each of `speech`. The audio may have any rate and level.
  Segmentation segment(const audio::Waveform& audio, const sad::Speech& speech,
                       const SegmentationOptions& options = {}) const;

  const Network& network() const { return network_; }

  void fields(auto& visit) { visit(network_, rate_hz_, field_samples_, shift_samples_); }

 private:
  /// The frames at `positions` are heard end to end. Talkers are numbered from 0.
  std::vector<Segmentation::Frame> chunk_of(std::span<const float> samples,
                                            std::span<const std::size_t> positions,
                                            Precision precision) const;
  std::size_t frame_samples() const;

  Network network_;
  int rate_hz_ = 0;
  int field_samples_ = 0;  ///< How much audio is behind each of the network's outputs.
  int shift_samples_ = 0;
};

}  // namespace earmark::neural
