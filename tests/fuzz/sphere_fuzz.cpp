// sources: nodes/audio/sphere.cpp nodes/audio/shorten.cpp nodes/audio/pcm.cpp
// sources: nodes/audio/decoder.cpp nodes/audio/blob.cpp tests/nodes/audio/sphere_writer.cpp
// sources: graph/files.cpp
// libraries: fmt

#include "tests/fuzz/drain.hpp"
#include "tests/fuzz/harness.hpp"
#include "tests/nodes/audio/sphere_writer.hpp"

namespace earmark::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (const int channels : {1, 2}) {
    const auto add = [&](const char* coding, const std::string& samples) {
      files.push_back(
          testing::sphere_file(testing::sphere_fields(20, channels, coding), samples, 256));
    };
    for (const char* coding : {"pcm", "ulaw", "alaw"}) add(coding, std::string(80, 'x'));
    add("pcm,embedded-shorten-v2.00",
        testing::shorten({std::size_t(channels), testing::wandering(20, 99, 1)}));
  }
  return files;
}

void parse(const std::string& input) {
  const audio::DecoderPointer decoder = audio::open_sphere(slice_of(input));
  decoder->seek(input.size() % 7);
  drain(*decoder);
}

}  // namespace earmark::fuzz
