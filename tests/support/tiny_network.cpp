#include "tests/support/tiny_network.hpp"

#include <span>
#include <vector>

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

std::string initializer(const std::string& name, int rows, std::span<const float> values) {
  const std::string raw(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  return field(5, field(1, rows) + field(1, values.size() / rows) + field(2, float_type) +
                      field(8, name) + field(9, raw));
}

std::string onnx_model(const std::string& graph, const neural::Metadata& metadata) {
  std::string model = field(1, 7) + field(7, graph + field(2, "tiny")) + field(8, field(2, 13));
  for (const auto& [key, value] : metadata) model += field(14, field(1, key) + field(2, value));
  return model;
}

std::string attribute(const std::string& name, std::initializer_list<int> values) {
  std::string fields = field(1, name) + field(20, 7);
  for (const int value : values) fields += field(8, value);
  return field(5, fields);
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
  const std::string over_frames =
      attribute("axes", {1}) + field(5, field(1, "keepdims") + field(3, 0) + field(20, 2));
  return onnx_model(onnx_node("Abs", "x", "magnitudes") +
                        onnx_node("ReduceMean", "magnitudes", "means", over_frames) +
                        onnx_node("MatMul", "means", "embedding", field(1, "weights")) +
                        initializer("weights", tiny_inputs, weights.values()) +
                        field(11, value_info("x", {0, 0, tiny_inputs})) +
                        field(12, value_info("embedding", {0, tiny_outputs})),
                    metadata);
}

std::string tiny_segmentation_network() {
  // Each class's score is a line, and the lines cross at the three levels.
  const std::vector<float> slopes{0, 1, 2, 0, 3, 0, 0};
  const std::vector<float> offsets{0, -0.005F, -0.605F, -1, -1.505F, -1, -1};
  return onnx_model(onnx_node("Abs", "x", "magnitudes") +
                        onnx_node("AveragePool", "magnitudes", "means",
                                  attribute("kernel_shape", {991}) + attribute("strides", {270})) +
                        onnx_node("Transpose", "means", "column", attribute("perm", {0, 2, 1})) +
                        onnx_node("MatMul", "column", "lines", field(1, "slopes")) +
                        onnx_node("Add", "lines", "y", field(1, "offsets")) +
                        initializer("slopes", 1, slopes) + initializer("offsets", 1, offsets) +
                        field(11, value_info("x", {0, 1, 0})) +
                        field(12, value_info("y", {0, 0, 7})),
                    {{"num_speakers", "3"},
                     {"powerset_max_classes", "2"},
                     {"sample_rate", "16000"},
                     {"window_size", "160000"},
                     {"receptive_field_size", "991"},
                     {"receptive_field_shift", "270"}});
}

}  // namespace earmark::testing
