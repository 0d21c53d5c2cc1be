#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "nodes/neural/tensor.hpp"

struct ov_compiled_model;

// The inference runtime. It is opened by the first call, and uses the program's own oneTBB.
namespace earmark::neural {

/// Names all that a compiled network depends on beside the network: runtime, CPU and number type.
std::string compilation_target(Precision precision);

/// A network of one input and one output, ready for this CPU. Each call runs on the caller's thread
/// alone, so no result depends on threads. Up to `callers` run at once, on one copy of the weights.
class CompiledNetwork {
 public:
  static CompiledNetwork compile(std::string_view onnx, const Shape& input, Precision precision,
                                 int callers);
  /// From what save() gave for the same compilation_target(), several times as fast.
  static CompiledNetwork restore(std::string saved, Precision precision, int callers);

  std::string save() const;
  Tensor run(const Tensor& input) const;

 private:
  CompiledNetwork(ov_compiled_model* model, std::shared_ptr<const std::string> saved);

  std::shared_ptr<const std::string> saved_;  ///< A restored model reads its weights from here.
  std::shared_ptr<ov_compiled_model> model_;
};

}  // namespace earmark::neural
