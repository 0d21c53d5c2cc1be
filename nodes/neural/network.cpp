#include "nodes/neural/network.hpp"

#include <tbb/task_arena.h>

#include <cmath>
#include <mutex>

#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/hash.hpp"
#include "graph/parallel.hpp"
#include "nodes/neural/folders.hpp"
#include "nodes/neural/network_cache.hpp"
#include "nodes/neural/openvino.hpp"
#include "nodes/numeric/algebra.hpp"
#include "nodes/numeric/random.hpp"

namespace earmark::neural {
namespace {

/// Noise that swells and fades. Stored systems hold responses to it, so it must never change.
Tensor probe_for(const Shape& input) {
  constexpr std::int64_t free_length = 200;
  constexpr std::size_t swells = 8;
  Tensor probe;
  std::size_t size = 1;
  for (const std::int64_t length : input) {
    size *= probe.shape.emplace_back(length == any_length ? free_length : length);
  }
  numeric::Random random(1);
  for (std::size_t i = 0; i < size; ++i) {
    const double level = 4.0 * static_cast<double>(i * swells % size) / static_cast<double>(size);
    probe.values.push_back(static_cast<float>(level * random.uniform(-1, 1)));
  }
  return probe;
}

CompiledNetwork compile_file(const OnnxFile& file, const Shape& input, Precision precision,
                             int callers) {
  const std::string key = graph::hash_of(file.hash, input, compilation_target(precision));
  std::optional<std::string> saved = find_cached(key);
  if (!saved) {
    // Restored like any later run's, so that the first run gives the same bits.
    saved = CompiledNetwork::compile(file.bytes, input, precision, 1).save();
    keep_cached(key, *saved);
  }
  return CompiledNetwork::restore(std::move(*saved), precision, callers);
}

/// In float32, so that every CPU agrees closely.
std::vector<float> response_of(const OnnxFile& file, const Shape& input) {
  const std::string key = graph::hash_of(file.hash, input, std::string("response"));
  if (const auto kept = find_cached(key)) return graph::from_bytes<std::vector<float>>(*kept);
  Tensor response = compile_file(file, input, Precision::exact, 1).run(probe_for(input));
  keep_cached(key, graph::to_bytes(response.values));
  return std::move(response.values);
}

bool is_same_response(std::vector<float> found, std::span<const float> expected) {
  // Exports and runtimes differ by about 1e-5, and networks by about 1.
  constexpr float tolerance = 0.01F;
  if (found.size() != expected.size()) return false;
  numeric::add_scaled(found, -1, expected);
  return numeric::dot(found, found) <= tolerance * tolerance * numeric::dot(expected, expected);
}

/// Runs the runtime's part of loading `file`, and names the file in its errors.
auto naming_network(const OnnxFile& file, const auto& work) {
  try {
    // A thread that waits in the runtime must not take up work that needs this network.
    return tbb::this_task_arena::isolate(work);
  } catch (const std::runtime_error& error) {
    graph::fail("the network {} cannot be run as this pipeline needs: {}", file.path.string(),
                error.what());
  }
}

}  // namespace

struct Network::Loaded {
  std::mutex mutex;
  std::array<std::optional<CompiledNetwork>, 2> by_precision;

  std::optional<CompiledNetwork>& at(Precision precision) {
    return by_precision.at(static_cast<std::size_t>(precision));
  }
};

Network::Network() : loaded_(std::make_shared<Loaded>()) {}

Network::Network(const std::string& file, Shape input)
    : input_(std::move(input)), loaded_(std::make_shared<Loaded>()) {
  const OnnxFile onnx(find_network(file));
  // A system is also used from other folders.
  file_ = onnx.path == file ? absolute(onnx.path).lexically_normal().string() : file;
  metadata_ = onnx.metadata;
  response_ = naming_network(onnx, [&] { return response_of(onnx, input_); });
}

bool Network::starts_response_with(std::span<const float> values) const {
  std::vector<float> start = response_;
  start.resize(std::min(start.size(), values.size()));
  return is_same_response(std::move(start), values);
}

void Network::load(Precision precision) const try {
  const std::lock_guard lock(loaded_->mutex);
  if (loaded_->at(precision)) return;
  const OnnxFile onnx(find_network(file_));
  if (!is_same_response(naming_network(onnx, [&] { return response_of(onnx, input_); }),
                        response_)) {
    graph::fail(
        "{} is not the network that this system was made with, as it computes something else; put "
        "that one in its place, or for a built-in system run 'earmark models get'",
        onnx.path.string());
  }
  loaded_->at(precision) = naming_network(
      onnx, [&] { return compile_file(onnx, input_, precision, graph::thread_count()); });
} catch (const std::runtime_error& error) {
  throw graph::RunFault(error.what());
}

Tensor Network::run(const Tensor& input, Precision precision) const {
  load(precision);
  return loaded_->at(precision)->run(input);
}

}  // namespace earmark::neural
