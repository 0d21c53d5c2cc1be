#include "nodes/audio/ebml.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace earmark::audio::ebml {
namespace {

/// A number's width is one more than the zero bits that it starts with.
std::size_t width_of(char first) { return std::countl_zero(static_cast<std::uint8_t>(first)) + 1; }

}  // namespace

std::optional<Element> element_at(std::string_view bytes) {
  if (bytes.empty()) return {};
  const std::size_t id_bytes = width_of(bytes[0]);
  if (id_bytes > 4 || bytes.size() <= id_bytes) return {};
  const std::size_t size_bytes = width_of(bytes[id_bytes]);
  if (size_bytes > 8 || bytes.size() < id_bytes + size_bytes) return {};
  const std::uint64_t all_ones = (1ULL << (7 * size_bytes)) - 1;
  const std::uint64_t size = big_endian(bytes.substr(id_bytes, size_bytes)) & all_ones;
  return Element{static_cast<Id>(big_endian(bytes.substr(0, id_bytes))), id_bytes + size_bytes,
                 size == all_ones ? std::nullopt : std::optional(size)};
}

std::string_view BlockReader::peek(std::size_t count) {
  if (buffer_.size() - used_ < count) {
    buffer_.erase(0, std::exchange(used_, 0));
    std::array<char, 1 << 16> block;
    for (std::size_t got = 1; got > 0 && buffer_.size() < count;) {
      got = stream_(block);
      buffer_.append(block.data(), got);
    }
  }
  return std::string_view(buffer_).substr(used_, count);
}

std::optional<BlockReader::Block> BlockReader::next() {
  constexpr std::array parents{Id::segment, Id::tracks,  Id::track,
                               Id::audio,   Id::cluster, Id::block_group};
  while (const auto element = element_at(peek(max_header_bytes))) {
    used_ += element->header_bytes;
    if (std::ranges::count(parents, element->id) > 0) continue;
    const std::string_view body = peek(element->size.value_or(0));
    used_ += body.size();
    if (element->id == Id::rate) rate_hz_ = std::bit_cast<double>(big_endian(body));
    if (element->id == Id::channels) channels_ = static_cast<std::int64_t>(big_endian(body));
    if (element->id == Id::cluster_time) cluster_ms_ = static_cast<std::uint32_t>(big_endian(body));
    // A block starts with its track, its time within the cluster and its flags.
    if ((element->id == Id::block || element->id == Id::simple_block) && body.size() >= 4) {
      return Block{cluster_ms_ + static_cast<std::int16_t>(big_endian(body.substr(1, 2))),
                   body.substr(4)};
    }
  }
  return {};
}

}  // namespace earmark::audio::ebml
