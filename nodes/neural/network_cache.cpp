#include "nodes/neural/network_cache.hpp"

#include <cstdint>

#include "graph/checksum.hpp"
#include "graph/files.hpp"
#include "nodes/neural/folders.hpp"

namespace earmark::neural {
namespace {

constexpr graph::ChecksummedFormat cached_format{"network cache", 1};

}  // namespace

std::optional<std::string> find_cached(const std::string& key) try {
  const std::filesystem::path folder = cache_folder();
  if (folder.empty()) return std::nullopt;
  return std::string(cached_format.unwrap(graph::read_file(folder / key, SIZE_MAX), key));
} catch (const std::runtime_error&) {
  return std::nullopt;
}

void keep_cached(const std::string& key, std::string_view bytes) try {
  const std::filesystem::path folder = cache_folder();
  create_directories(folder);
  graph::write_file(folder / key, cached_format.wrap(bytes), graph::OutputFile::Access::owner_only);
} catch (const std::runtime_error&) {
  // The next run does the work again.
}

}  // namespace earmark::neural
