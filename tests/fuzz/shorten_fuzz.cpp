// sources: nodes/audio/shorten.cpp nodes/audio/decoder.cpp nodes/audio/blob.cpp
// sources: tests/nodes/audio/sphere_writer.cpp
// sources: graph/files.cpp
// libraries: fmt

#include "tests/fuzz/drain.hpp"
#include "tests/fuzz/harness.hpp"
#include "tests/nodes/audio/sphere_writer.hpp"

namespace earmark::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> streams;
  for (const int type : {0, 3, 5, 8}) {
    for (const int version : {1, 2}) {
      streams.push_back(testing::shorten({std::size_t(version), testing::wandering(100, 60, type)},
                                         {version, type, 8, 4, type % 3}));
    }
  }
  return streams;
}

void parse(const std::string& input) {
  const auto frames = input.size() % 2 == 0 ? std::optional<std::uint64_t>(90) : std::nullopt;
  drain(*audio::open_shorten(slice_of(input), {8000, 2}, frames));
}

}  // namespace earmark::fuzz
