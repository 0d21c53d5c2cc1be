#pragma once

#include <string>
#include <string_view>

namespace earmark::graph {

/// A stored format: the line "earmark <kind> <version>", the contents, and a checksum of both.
struct ChecksummedFormat {
  std::string_view kind;
  int version = 1;

  std::string wrap(std::string_view contents) const;

  /// The contents. Throws, naming `origin`, for another kind of file, a newer version or damage.
  std::string_view unwrap(std::string_view bytes, std::string_view origin) const;
};

}  // namespace earmark::graph
