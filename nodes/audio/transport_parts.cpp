#include "nodes/audio/transport_parts.hpp"

#include <map>

#include "nodes/audio/forms.hpp"

namespace earmark::audio {
namespace {

constexpr std::size_t packet_bytes = 188;
constexpr char programme_table = 0;
constexpr char stream_table = 2;

/// The table of programmes, or of a programme's streams, that lies wholly in a packet; or nothing.
std::string_view table_in(std::string_view packet) {
  const auto byte = [&](std::size_t at) -> std::size_t { return big_endian(packet.substr(at, 1)); };
  if ((byte(1) & 0x40) == 0 || (byte(3) & 0x10) == 0) return {};  // No payload starts here.
  std::size_t at = (byte(3) & 0x20) != 0 ? 5 + byte(4) : 4;
  if (at >= packet.size()) return {};
  at += 1 + byte(at);
  if (at + 3 > packet.size()) return {};
  const std::size_t size = 3 + (big_endian(packet.substr(at + 1, 2)) & 0xFFF);
  const bool is_first_pid = (big_endian(packet.substr(1, 2)) & 0x1FFF) == 0;
  if (packet[at] != (is_first_pid ? programme_table : stream_table)) return {};
  if (size < 16 || at + size > packet.size()) return {};
  const std::string_view table = packet.substr(at, size);
  return table_checksum(table) == 0 ? table : std::string_view();
}

/// The programmes, or each stream's type and id, without what only describes them.
std::string members_of(std::string_view table) {
  table.remove_suffix(4);
  if (table[0] == programme_table) return std::string(table.substr(8));
  const auto past_descriptors = [&](std::size_t at) {
    return at + 2 + (big_endian(table.substr(at, 2)) & 0xFFF);
  };
  std::string members;
  for (std::size_t at = past_descriptors(10); at + 5 <= table.size();
       at = past_descriptors(at + 3)) {
    members += table.substr(at, 3);
  }
  return members;
}

}  // namespace

std::uint32_t table_checksum(std::string_view table) {
  std::uint32_t sum = 0xFFFFFFFF;
  for (const std::uint8_t byte : table) {
    sum ^= static_cast<std::uint32_t>(byte) << 24;
    for (int bit = 0; bit < 8; ++bit) sum = sum << 1 ^ (sum >> 31) * 0x04C11DB7;
  }
  return sum;
}

Slice take_transport_part(Slice& stream) {
  const auto layout = find_transport_packets(stream.read(0, head_bytes));
  const std::size_t stride = layout ? layout->stride : packet_bytes;
  std::map<std::string, std::string> known;  // By programme; the table of programmes has no name.
  std::uint64_t programmes_at = 0;
  std::string block;
  std::uint64_t block_at = 0;
  std::uint64_t at = layout ? layout->first : 0;
  for (; at + packet_bytes <= stream.size; ++at) {
    if (at + packet_bytes > block_at + block.size()) block = stream.read(block_at = at, 1 << 16);
    const std::string_view packet = std::string_view(block).substr(at - block_at, packet_bytes);
    if (packet[0] != 0x47) continue;
    if (const std::string_view table = table_in(packet); !table.empty()) {
      if (table[0] == programme_table) programmes_at = at;
      const std::string members = members_of(table);
      const std::string name(table.substr(3, table[0] == stream_table ? 2 : 0));
      if (known.try_emplace(name, members).first->second != members) {
        const std::uint64_t end =
            programmes_at > 0 && at - programmes_at == stride ? programmes_at : at;
        return std::exchange(stream, stream.part(end)).part(0, end);
      }
    }
    at += stride - 1;
  }
  return std::exchange(stream, stream.part(stream.size));
}

}  // namespace earmark::audio
