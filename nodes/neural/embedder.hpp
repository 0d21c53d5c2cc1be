#pragma once

#include "nodes/audio/waveform.hpp"
#include "nodes/features/features.hpp"
#include "nodes/neural/network.hpp"
#include "nodes/sad/speech.hpp"
#include "nodes/vectors/embedding.hpp"

namespace earmark::neural {

struct EmbeddingOptions {
  double chunk_s = 6;  ///< Longer speech is cut into even chunks, whose results are averaged.
  double most_speech_s = 120;  ///< Of more speech, chunks are taken from all over it.
  Precision precision = Precision::fastest;
};

/// A speaker-embedding network that sherpa-onnx exported from 3D-Speaker or WeSpeaker, with the
/// front end that its metadata asks for. It is the trained part of `neural.embed`.
class Embedder {
 public:
  static constexpr std::string_view port_name = "embedder";

  Embedder() = default;
  /// See find_network() for `file`.
  explicit Embedder(const std::string& file);

  /// The network's filterbank, with a frame for every 10 ms of audio of any rate and level.
  features::Features filterbank(const audio::Waveform& audio) const;
  /// Of any of filterbank()'s frames, which should be one talker's speech. It has unit length.
  vectors::Embedding embed(const features::Features& speech,
                           const EmbeddingOptions& options = {}) const;
  /// Of the frames that `speech` marks, or of all without it.
  vectors::Embedding embed(const audio::Waveform& audio, const sad::Speech* speech = nullptr,
                           const EmbeddingOptions& options = {}) const;

  int rate_hz() const { return rate_hz_; }
  const Network& network() const { return network_; }

  void fields(auto& visit) { visit(network_, rate_hz_, scale_); }

 private:
  Network network_;
  int rate_hz_ = 0;
  double scale_ = 1;
};

}  // namespace earmark::neural
