#include "graph/checksum.hpp"

#include <charconv>

#include "graph/error.hpp"
#include "graph/hash.hpp"

namespace earmark::graph {

std::string ChecksummedFormat::wrap(std::string_view contents) const {
  std::string bytes = fmt::format("earmark {} {}\n", kind, version);
  bytes.reserve(bytes.size() + contents.size() + hash_length);
  bytes += contents;
  bytes += hash_bytes(bytes);
  return bytes;
}

std::string_view ChecksummedFormat::unwrap(std::string_view bytes, std::string_view origin) const {
  const std::string prefix = fmt::format("earmark {} ", kind);
  if (!bytes.starts_with(prefix)) fail("{}: is not an earmark {} file", origin, kind);
  int found = 0;
  const char* digits_end =
      std::from_chars(bytes.data() + prefix.size(), bytes.data() + bytes.size(), found).ptr;
  if (found > version) {
    fail("{}: has {} format {}, but this earmark reads up to format {}; use a newer earmark",
         origin, kind, found, version);
  }
  const std::size_t header = digits_end - bytes.data() + 1;
  const std::string_view checked = bytes.substr(0, bytes.size() - hash_length);
  if (bytes.size() < header + hash_length || !bytes.ends_with(hash_bytes(checked))) {
    fail("{}: is damaged or cut short (its checksum does not match)", origin);
  }
  return checked.substr(header);
}

}  // namespace earmark::graph
