#pragma once

#include <span>
#include <string>
#include <vector>

#include "nodes/neural/tensor.hpp"

namespace earmark::models {

/// A network's file on the Hugging Face hub.
struct PinnedNetwork {
  std::string name;  ///< In the models folder.
  std::string credit;
  std::string repository;
  std::string revision;
  std::string file;
  std::size_t bytes = 0;
  std::string sha256;
  // Another export has other bytes, but starts its response to the probe with the same values.
  neural::Shape input;
  std::vector<float> response_start;
};

/// Those of the built-in neural system.
std::span<const PinnedNetwork> pinned_networks();

}  // namespace earmark::models
