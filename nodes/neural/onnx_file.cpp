#include "nodes/neural/onnx_file.hpp"

#include <cstdint>

#include "graph/error.hpp"
#include "graph/files.hpp"
#include "graph/hash.hpp"

namespace earmark::neural {
namespace {

constexpr std::size_t max_onnx_bytes = std::size_t{2} << 30;  // The limit of a protocol buffer.

// The numbers of fields in onnx.proto.
constexpr std::uint64_t graph_field = 7;
constexpr std::uint64_t metadata_field = 14;
constexpr std::uint64_t key_field = 1;
constexpr std::uint64_t value_field = 2;

std::uint64_t take_varint(std::string_view& rest) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(rest.front());
    rest.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  graph::fail("a number does not end");
}

/// A protocol buffer's strings and messages, by field. ONNX has only these and integers at the top.
std::multimap<std::uint64_t, std::string_view> fields_of(std::string_view message) {
  enum WireType { varint = 0, with_length = 2 };
  std::multimap<std::uint64_t, std::string_view> fields;
  while (!message.empty()) {
    const std::uint64_t tag = take_varint(message);
    if (tag % 8 != varint && tag % 8 != with_length) graph::fail("it has an unknown field");
    const std::uint64_t number = take_varint(message);
    if (tag % 8 == varint) continue;
    if (number > message.size()) graph::fail("{} bytes are missing", number - message.size());
    fields.emplace(tag / 8, message.substr(0, number));
    message.remove_prefix(number);
  }
  return fields;
}

Metadata metadata_of(std::string_view model) {
  const auto fields = fields_of(model);
  if (!fields.contains(graph_field)) graph::fail("it holds no graph");
  Metadata metadata;
  for (const auto& [number, bytes] : fields) {
    if (number != metadata_field) continue;
    const auto entry = fields_of(bytes);
    const auto key = entry.find(key_field), value = entry.find(value_field);
    if (key != entry.end() && value != entry.end()) metadata.emplace(key->second, value->second);
  }
  return metadata;
}

}  // namespace

OnnxFile::OnnxFile(std::filesystem::path file)
    : path(std::move(file)),
      bytes(graph::read_file(path, max_onnx_bytes)),
      hash(graph::hash_bytes(bytes)) {
  try {
    metadata = metadata_of(bytes);
  } catch (const std::runtime_error& error) {
    graph::fail(
        "the network {} is cut short or is not an ONNX file ({}); copy it again, or run 'earmark "
        "models get'",
        path.string(), error.what());
  }
}

}  // namespace earmark::neural
