#pragma once

#include <memory>
#include <span>
#include <string>

#include "nodes/neural/onnx_file.hpp"
#include "nodes/neural/tensor.hpp"

namespace earmark::neural {

/// An ONNX network of one input and one output, as a trained part holds it: the file's name and
/// what it computes on a fixed probe, but not its weights. Any export of the same network fits.
///
///   const Network network("segmentation.onnx", {1, 1, 160'000});  // in a node's fit()
///   const Tensor scores = network.run({{1, 1, 160'000}, samples});
///
/// Copies share one loaded network, and any number of threads may run it.
class Network {
 public:
  Network();
  /// Gets to know the network that find_network(file) finds. `input` may hold `any_length`; each
  /// length that is then used takes some memory, so use few.
  Network(const std::string& file, Shape input);

  const std::string& file() const { return file_; }
  const Metadata& metadata() const { return metadata_; }
  const Shape& input_shape() const { return input_; }
  /// Whether its response to the probe starts with about these values.
  bool starts_response_with(std::span<const float> values) const;

  /// Loads the network unless that has been done. Throws graph::RunFault, naming the file, if it
  /// is missing, damaged or another network.
  void load(Precision precision = Precision::fastest) const;
  /// Loads it on the first call, and runs it on the calling thread.
  Tensor run(const Tensor& input, Precision precision = Precision::fastest) const;

  void fields(auto& visit) { visit(file_, metadata_, input_, response_); }

 private:
  struct Loaded;

  std::string file_;
  Metadata metadata_;
  Shape input_;
  std::vector<float> response_;  ///< To the probe.
  std::shared_ptr<Loaded> loaded_;
};

}  // namespace earmark::neural
