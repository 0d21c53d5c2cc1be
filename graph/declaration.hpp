#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "graph/spec.hpp"

// A pipeline file as it was written, before it is checked against the registry.
namespace earmark::graph {

inline constexpr std::size_t max_pipeline_bytes = 1 << 20;
inline constexpr std::size_t max_pipeline_line_bytes = 1000;
inline constexpr std::size_t max_pipeline_nodes = 256;

/// A place in the file, or the override that took its place.
struct Place {
  std::size_t line = 1;
  std::size_t column = 1;
  std::string override_text;

  bool operator<(const Place& other) const {
    return std::tie(line, column) < std::tie(other.line, other.column);
  }
};

/// Collects a file's errors so that all are reported at once.
class Diagnostics {
 public:
  Diagnostics(std::string_view origin, std::string_view text) : origin_(origin), text_(text) {}

  void add(const Place& place, std::string message) { found_.emplace(place, std::move(message)); }
  bool empty() const { return found_.empty(); }
  /// Throws every error in file order, as `file:line:column: message` above the line.
  void throw_if_any() const;

 private:
  std::string_view origin_;
  std::string_view text_;
  std::multimap<Place, std::string> found_;
};

template <class T>
struct Placed {
  T value{};
  Place key_place;
  Place value_place;
};

using Links = std::map<std::string, Placed<std::string>>;

struct NodeDeclaration {
  std::string name;
  Scope scope = Scope::segment;
  Place place;
  std::optional<Placed<std::string>> type;
  std::optional<Placed<std::string>> updates;
  Links inputs;
  std::map<std::string, Placed<Setting>> options;
};

struct Declaration {
  std::string description;
  std::vector<NodeDeclaration> nodes;  ///< In file order.
  Links outputs;
  std::map<std::string, Placed<Setting>> training;
  std::map<std::string, Placed<Setting>> search;
};

/// Reads TOML, then applies overrides such as "adapt.factor=relevance", "score.in.model=other",
/// "sad.type=sad.energy" (which drops the node's options) and "output.score=raw".
Declaration declare(std::string_view text, std::span<const std::string> overrides,
                    Diagnostics& diagnostics);

}  // namespace earmark::graph
