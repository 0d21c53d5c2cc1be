#pragma once

#include <string>

#include "graph/system.hpp"

namespace earmark::graph {

/// Where a node finds the outputs of the nodes before it, by their scope.
struct Sources {
  const Values* segment = nullptr;  ///< Or a window's, for a recording node.
  const Values* model = nullptr;
  const Values* trial = nullptr;
  std::span<const std::shared_ptr<const Values>> enrolment;

  const Value& at(const Pipeline& pipeline, std::size_t node) const;
};

/// A node built with its options and trained parts, ready to call. The system must outlive it.
class BoundNode {
 public:
  BoundNode(const System& system, std::size_t position);
  /// A stand-in without inputs for the node at `position`.
  BoundNode(const System& system, std::size_t position, const NodeType& stand_in);

  std::size_t position() const { return position_; }
  Value operator()(const Sources& sources, Call call, Observer& observer) const;

 private:
  struct Port {
    PortSpec::Kind kind{};
    std::optional<std::size_t> source;
    const void* part = nullptr;
  };

  const Pipeline* pipeline_;
  std::size_t position_;
  std::vector<Port> ports_;
  NodeFunction function_;
};

/// What would reach the ports of the node at `position`.
Inputs inputs_of(const System& system, std::size_t position, const Sources& sources);

}  // namespace earmark::graph
