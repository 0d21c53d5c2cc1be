#include "tests/support/tiny_network.hpp"

#include "nodes/numeric/random.hpp"

// The numbers are those of the fields in onnx.proto.
namespace earmark::testing {
namespace {

constexpr int tiny_inputs = 80;
constexpr int tiny_outputs = 24;
constexpr int float_type = 1;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string field(std::uint64_t number, std::uint64_t value) {
  return varint(number * 8) + varint(value);
}

std::string field(std::uint64_t number, const std::string& bytes) {
  return varint(number * 8 + 2) + varint(bytes.size()) + bytes;
}

/// A length of 0 is free.
std::string value_info(const std::string& name, std::initializer_list<int> lengths) {
  std::string shape;
  for (const int length : lengths) shape += field(1, length > 0 ? field(1, length) : "");
  return field(1, name) + field(2, field(1, field(1, float_type) + field(2, shape)));
}

std::string onnx_node(const std::string& type, const std::string& input, const std::string& output,
                      const std::string& more = "") {
  return field(1, field(1, input) + more + field(2, output) + field(4, type));
}

}  // namespace

neural::Metadata embedding_metadata() {
  return {{"framework", "3d-speaker"}, {"language", "any"},
          {"sample_rate", "16000"},    {"output_dim", std::to_string(tiny_outputs)},
          {"normalize_samples", "1"},  {"feature_normalize_type", "global-mean"}};
}

numeric::Matrix tiny_weights(std::uint64_t seed) {
  numeric::Matrix weights(tiny_inputs, tiny_outputs);
  numeric::Random random(seed);
  for (float& weight : weights.values()) weight = static_cast<float>(random.uniform(-1, 1));
  return weights;
}

std::string tiny_network(std::uint64_t seed, const neural::Metadata& metadata) {
  const numeric::Matrix weights = tiny_weights(seed);
  const std::string raw(reinterpret_cast<const char*>(weights.values().data()),
                        weights.values().size_bytes());
  const std::string over_frames = field(5, field(1, "axes") + field(8, 1) + field(20, 7)) +
                                  field(5, field(1, "keepdims") + field(3, 0) + field(20, 2));
  const std::string graph =
      onnx_node("Abs", "x", "magnitudes") +
      onnx_node("ReduceMean", "magnitudes", "means", over_frames) +
      onnx_node("MatMul", "means", "embedding", field(1, "weights")) + field(2, "tiny") +
      field(5, field(1, tiny_inputs) + field(1, tiny_outputs) + field(2, float_type) +
                   field(8, "weights") + field(9, raw)) +
      field(11, value_info("x", {0, 0, tiny_inputs})) +
      field(12, value_info("embedding", {0, tiny_outputs}));
  std::string model = field(1, 7) + field(7, graph) + field(8, field(2, 13));
  for (const auto& [key, value] : metadata) model += field(14, field(1, key) + field(2, value));
  return model;
}

}  // namespace earmark::testing
