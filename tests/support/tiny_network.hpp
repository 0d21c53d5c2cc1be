#pragma once

#include <cstdint>
#include <string>

#include "nodes/neural/onnx_file.hpp"
#include "nodes/numeric/matrix.hpp"

namespace earmark::testing {

/// As sherpa-onnx describes an export from 3D-Speaker.
neural::Metadata embedding_metadata();

/// 80 x 24, drawn from the seed.
numeric::Matrix tiny_weights(std::uint64_t seed);

/// An ONNX file that takes each filter's mean magnitude over the frames, and multiplies those by
/// tiny_weights(). That is enough to tell Debian's voices apart.
std::string tiny_network(std::uint64_t seed = 1,
                         const neural::Metadata& metadata = embedding_metadata());

/// An ONNX file that stands in for a segmentation network, and goes by the mean magnitude of the
/// samples: from 0.005 the first talker speaks, from 0.6 the second, and from 0.9 both. So all
/// real speech is the first's.
std::string tiny_segmentation_network();

}  // namespace earmark::testing
