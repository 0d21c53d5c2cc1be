#pragma once

#include <map>
#include <span>
#include <string>

#include "graph/pipeline.hpp"

namespace earmark::graph {

inline constexpr std::size_t max_system_bytes = std::size_t{4} << 30;

struct TrainedPart {
  Value value;
  std::string hash;
};

/// A pipeline with its trained parts. Copies share the parts.
struct System {
  Pipeline pipeline;
  std::map<std::string, TrainedPart> parts;  ///< By node name.
  std::string credit;                        ///< Whose data it was trained on.

  /// Null for a node that has not been fitted.
  Value part(const Node& node) const;
  void set_part(const Node& node, Value value);
  std::string part_bytes(const Node& node) const;
  void set_part_bytes(const Node& node, std::string_view bytes);

  /// Equal for two systems whose snapshots are interchangeable.
  std::string snapshot_fingerprint() const;
  /// The same for the values that the first `end` nodes leave to the rest.
  std::string fingerprint_before(std::size_t end) const;
  /// Equal for two systems whose trials give the same results.
  std::string fingerprint() const;
  /// Equal for two systems that cut a recording into the same segments, with the same snapshots.
  std::string recording_fingerprint() const;
};

/// A system for a pipeline that has nothing to train.
System untrained_system(const Pipeline& pipeline);

std::string system_to_bytes(const System& system);

/// `origin` names the bytes in messages.
System system_from_bytes(std::string_view bytes, std::string_view origin, const Registry& registry);

/// Applies `--set` overrides, and refuses those that would not fit what was trained.
System with_overrides(const System& system, const Registry& registry,
                      std::span<const std::string> overrides);

}  // namespace earmark::graph
