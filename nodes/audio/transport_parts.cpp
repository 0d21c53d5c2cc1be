#include "nodes/audio/transport_parts.hpp"

#include <map>
#include <optional>

#include "nodes/audio/forms.hpp"

namespace earmark::audio {
namespace {

constexpr std::size_t packet_bytes = 188;
constexpr char programme_table = 0;
constexpr char stream_table = 2;

std::uint64_t pid_of(std::string_view packet) { return big_endian(packet.substr(1, 2)) & 0x1FFF; }

/// The table of programmes, or of a programme's streams, that lies wholly in a packet; or nothing.
std::string_view table_in(std::string_view packet) {
  const auto byte = [&](std::size_t at) -> std::size_t { return big_endian(packet.substr(at, 1)); };
  if ((byte(1) & 0x40) == 0 || (byte(3) & 0x10) == 0) return {};  // No payload starts here.
  std::size_t at = (byte(3) & 0x20) != 0 ? 5 + byte(4) : 4;
  if (at >= packet.size()) return {};
  at += 1 + byte(at);
  if (at + 3 > packet.size()) return {};
  const std::size_t size = 3 + (big_endian(packet.substr(at + 1, 2)) & 0xFFF);
  if (packet[at] != (pid_of(packet) == 0 ? programme_table : stream_table)) return {};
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

/// Finds the packet with which a part ends.
class PartEnd {
 public:
  /// Where the next part starts, if this packet belongs to it.
  std::optional<std::uint64_t> add(std::string_view packet, std::uint64_t at) {
    if (const std::string_view table = table_in(packet); !table.empty()) {
      if (table[0] == programme_table) tables_at_ = at;
      const std::string members = members_of(table);
      const std::string name(table.substr(3, table[0] == stream_table ? 2 : 0));
      if (members_.try_emplace(name, members).first->second == members) return {};
      return tables_at_ > 0 ? tables_at_ : at;
    }
    // A file that is joined on starts with its tables, and then sets the clock back.
    const std::uint64_t tables_at = std::exchange(tables_at_, 0);
    return sets_clock_back(packet) && tables_at > 0 ? std::optional(tables_at) : std::nullopt;
  }

 private:
  bool sets_clock_back(std::string_view packet) {
    const bool has_clock = (packet[3] & 0x20) != 0 && packet[4] != 0 && (packet[5] & 0x10) != 0;
    if (!has_clock) return false;
    // The top 32 of its 33 bits, so that a difference wraps round as the clock does.
    const auto now = static_cast<std::uint32_t>(big_endian(packet.substr(6, 4)));
    std::uint32_t& before = clocks_.try_emplace(pid_of(packet), now).first->second;
    return static_cast<std::int32_t>(now - std::exchange(before, now)) < 0;
  }

  std::map<std::string, std::string> members_;  ///< By programme; the table of those has no name.
  std::map<std::uint64_t, std::uint32_t> clocks_;
  std::uint64_t tables_at_ = 0;  ///< Of the table of programmes, while only tables have followed.
};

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
  PartEnd part_end;
  std::string block;
  std::uint64_t block_at = 0;
  std::uint64_t at = layout ? layout->first : 0;
  for (; at + packet_bytes <= stream.size; ++at) {
    if (at + packet_bytes > block_at + block.size()) block = stream.read(block_at = at, 1 << 16);
    const std::string_view packet = std::string_view(block).substr(at - block_at, packet_bytes);
    if (packet[0] != 0x47) continue;
    if (const auto end = part_end.add(packet, at)) {
      return std::exchange(stream, stream.part(*end)).part(0, *end);
    }
    at += stride - 1;
  }
  return std::exchange(stream, stream.part(stream.size));
}

}  // namespace earmark::audio
