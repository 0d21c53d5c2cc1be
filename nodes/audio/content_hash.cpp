#include "nodes/audio/content_hash.hpp"

#include <fmt/core.h>

#define XXH_STATIC_LINKING_ONLY  // For a state on the stack.
#include <xxhash.h>

#include <array>

#include "nodes/audio/channel_reader.hpp"

namespace earmark::audio {
namespace {

XXH128_hash_t hash_of(const Blob& blob) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  std::array<char, 1 << 16> block;
  for (std::uint64_t offset = 0; offset < blob.size(); offset += block.size()) {
    XXH3_128bits_update(&state, block.data(), blob.read(offset, block));
  }
  blob.check_unchanged();
  return XXH3_128bits_digest(&state);
}

XXH128_hash_t hash_of(const Waveform& sound) {
  return XXH3_128bits_withSeed(sound.samples.data(), sound.samples.size() * sizeof(float),
                               sound.rate_hz);
}

}  // namespace

std::string content_hash(const std::string& path) { return content_hash(Source{path}); }

std::string content_hash(const Source& source) {
  XXH128_hash_t hash = naming_errors(source.path, [&] {
    return source.samples ? hash_of(*source.samples) : hash_of(*bytes_of(source));
  });
  if (source.track > 0) hash = XXH3_128bits_withSeed(&hash, sizeof hash, *source.track);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace earmark::audio
