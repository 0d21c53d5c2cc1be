#pragma once

#include <optional>

#include "nodes/audio/blob.hpp"

// The elements of Matroska and WebM (RFC 8794), as far as earmark needs them.
namespace earmark::audio::ebml {

enum class Id : std::uint32_t {
  header = 0x1A45DFA3,
  segment = 0x18538067,
  tracks = 0x1654AE6B,
  track = 0xAE,
  track_type = 0x83,
  audio = 0xE1,
  rate = 0xB5,
  channels = 0x9F,
  cluster = 0x1F43B675,
  cluster_time = 0xE7,
  block_group = 0xA0,
  block = 0xA1,
  simple_block = 0xA3,
};

inline constexpr std::size_t max_header_bytes = 12;

struct Element {
  Id id{};
  std::size_t header_bytes = 0;
  std::optional<std::uint64_t> size;  ///< None where a live recorder left it open.
};

/// Nothing unless `bytes` starts with an element's whole header.
std::optional<Element> element_at(std::string_view bytes);

/// The blocks of a stream of one audio track, timed in milliseconds and not laced, as ffmpeg
/// writes it.
class BlockReader {
 public:
  struct Block {
    std::int64_t time_ms = 0;
    std::string_view bytes;  ///< Valid until the next block is read.
  };

  explicit BlockReader(ByteStream stream) : stream_(std::move(stream)) {}

  std::optional<Block> next();
  /// These two are known once a block has been read.
  double rate_hz() const { return rate_hz_; }
  std::int64_t channels() const { return channels_; }

 private:
  /// The next `count` bytes, or as many as there are.
  std::string_view peek(std::size_t count);

  ByteStream stream_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::int64_t cluster_ms_ = 0;
  double rate_hz_ = 0;
  std::int64_t channels_ = 0;
};

}  // namespace earmark::audio::ebml
