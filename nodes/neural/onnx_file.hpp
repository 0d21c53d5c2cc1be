#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace earmark::neural {

/// What an export says of itself, such as "sample_rate".
using Metadata = std::map<std::string, std::string>;

/// A network as it is stored, with its weights inside.
struct OnnxFile {
  /// Throws, naming the file, if it is cut short or is not ONNX.
  explicit OnnxFile(std::filesystem::path file);

  std::filesystem::path path;
  std::string bytes;
  std::string hash;
  Metadata metadata;
};

}  // namespace earmark::neural
