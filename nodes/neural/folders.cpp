#include "nodes/neural/folders.hpp"

#include <cstdlib>

#include "graph/error.hpp"

namespace earmark::neural {
namespace {

/// `below` in the folder that a variable names, or empty if it names none.
std::filesystem::path in_variable(const char* variable, const char* below) {
  const char* value = std::getenv(variable);
  return value == nullptr || *value == '\0' ? "" : std::filesystem::path(value) / below;
}

}  // namespace

std::filesystem::path models_folder() {
  if (auto named = in_variable("EARMARK_MODELS", ""); !named.empty()) return named.parent_path();
  if (auto data = in_variable("XDG_DATA_HOME", "earmark/models"); !data.empty()) return data;
  return in_variable("HOME", ".local/share/earmark/models");
}

std::filesystem::path cache_folder() {
  if (auto cache = in_variable("XDG_CACHE_HOME", "earmark"); !cache.empty()) return cache;
  return in_variable("HOME", ".cache/earmark");
}

std::filesystem::path find_network(const std::filesystem::path& file) {
  if (std::error_code unreadable; exists(file, unreadable)) return file;
  std::filesystem::path kept = models_folder() / file.filename();
  if (exists(kept)) return kept;
  if (file.has_parent_path()) {
    graph::fail("the network {} is missing; put it there, or at {}", file.string(), kept.string());
  }
  graph::fail(
      "the network {} is missing; run 'earmark models get', or set EARMARK_MODELS to its folder",
      kept.string());
}

}  // namespace earmark::neural
