#include "nodes/neural/embedder.hpp"

#include <cmath>
#include <cstdlib>

#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/parallel.hpp"
#include "nodes/audio/resampler.hpp"
#include "nodes/features/cepstra.hpp"
#include "nodes/features/transforms.hpp"
#include "nodes/neural/band.hpp"
#include "nodes/neural/folders.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::neural {
namespace {

constexpr int filter_count = 80;
constexpr double frame_shift_s = 0.01;
/// CAM++ pools over blocks of this many frames, and exports disagree about a partial one.
constexpr std::size_t block_frames = 200;

struct Chunk {
  std::size_t first_block = 0;
  std::size_t blocks = 0;
};

std::size_t blocks_in(double seconds) {
  return std::max(1L, std::lround(seconds / frame_shift_s / block_frames));
}

std::vector<Chunk> chunks_of(std::size_t frames, const EmbeddingOptions& options) {
  const std::size_t blocks = (frames + block_frames - 1) / block_frames;
  const std::size_t used = std::min(blocks, blocks_in(options.most_speech_s));
  const std::size_t count = (used - 1) / blocks_in(options.chunk_s) + 1;
  std::vector<Chunk> chunks;
  for (std::size_t i = 0; i < count; ++i) {
    chunks.push_back({blocks * i / count, used * (i + 1) / count - used * i / count});
  }
  return chunks;
}

/// A last block that the speech does not fill goes on from the speech's start.
Tensor input_of(const numeric::Matrix& frames, const Chunk& chunk) {
  const std::size_t count = chunk.blocks * block_frames;
  Tensor input{{1, static_cast<std::int64_t>(count), filter_count}};
  for (std::size_t t = 0; t < count; ++t) {
    const auto row = frames.row((chunk.first_block * block_frames + t) % frames.rows());
    input.values.insert(input.values.end(), row.begin(), row.end());
  }
  return input;
}

}  // namespace

Embedder::Embedder(const std::string& file) {
  OnnxFile onnx(find_network(file));
  const std::string& framework = onnx.metadata["framework"];
  rate_hz_ = std::atoi(onnx.metadata["sample_rate"].c_str());
  if ((framework != "3d-speaker" && framework != "wespeaker") || rate_hz_ < 8000) {
    graph::fail(
        "{} is not a speaker-embedding network as sherpa-onnx exports them: its metadata must give "
        "a sample_rate, and 3d-speaker or wespeaker as the framework, which is '{}'",
        onnx.path.string(), framework);
  }
  scale_ = onnx.metadata["normalize_samples"] == "0" ? 32768 : 1;
  network_ = Network(file, {1, any_length, filter_count});
}

features::Features Embedder::filterbank(const audio::Waveform& audio) const {
  const features::FilterbankOptions options{
      .filters = filter_count, .scale = scale_, .normalise_peak = true};
  if (audio.rate_hz == rate_hz_) return features::filterbank(audio, options);
  return features::filterbank({rate_hz_, audio::resampled(audio.samples, audio.rate_hz, rate_hz_)},
                              options);
}

vectors::Embedding Embedder::embed(const features::Features& speech,
                                   const EmbeddingOptions& options) const {
  if (speech.frames.rows() == 0) throw graph::NothingToUse("no speech");
  // Both frameworks train on frames without their mean, though WeSpeaker's metadata does not say.
  numeric::Matrix frames = features::normalise(speech, features::Moments::mean).frames;
  if (!is_wide_band(speech.frames, rate_hz_)) empty_upper_band(frames, rate_hz_);

  const std::vector<Chunk> chunks = chunks_of(frames.rows(), options);
  std::vector<Tensor> outputs(chunks.size());
  graph::for_each_block(chunks.size(), 1, [&](std::size_t i, std::size_t) {
    outputs[i] = network_.run(input_of(frames, chunks[i]), options.precision);
    vectors::scale_to_unit_length(outputs[i].values);
  });
  vectors::Embedding embedding{std::vector<float>(outputs[0].values.size()), speech.seconds()};
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    numeric::add_scaled(embedding.values, static_cast<float>(chunks[i].blocks), outputs[i].values);
  }
  if (!std::isfinite(numeric::dot(embedding.values, embedding.values))) {
    graph::fail("the network {} gives no finite embedding for this audio", network_.file());
  }
  vectors::scale_to_unit_length(embedding.values);
  return embedding;
}

vectors::Embedding Embedder::embed(const audio::Waveform& audio, const sad::Speech* speech,
                                   const EmbeddingOptions& options) const {
  const features::Features all = filterbank(audio);
  if (speech == nullptr) return embed(all, options);
  // Speech that was found at another rate may be a frame longer or shorter.
  std::vector<std::uint8_t> is_speech = speech->frames;
  if (std::abs(std::ssize(is_speech) - static_cast<std::ptrdiff_t>(all.frames.rows())) == 1) {
    is_speech.resize(all.frames.rows());
  }
  constexpr double least_speech_s = 0.2;
  return embed(features::select(all, is_speech, least_speech_s), options);
}

}  // namespace earmark::neural
