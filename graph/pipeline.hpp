#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/node_type.hpp"

namespace earmark::graph {

struct Node {
  std::string name;
  const NodeType* type = nullptr;
  Settings settings;
  /// For each port, the position of the node that feeds it.
  std::vector<std::optional<std::size_t>> inputs;

  Scope scope() const { return type->spec.scope; }
  /// The nodes whose outputs this one reads; trained parts do not count.
  std::vector<std::size_t> value_inputs() const;
};

/// The only feedback edge: `node`'s output replaces `model`'s from the model's next trial on.
struct Update {
  std::size_t node = 0;
  std::size_t model = 0;
  std::size_t gate = 0;
};

/// The `[search]` table. A search joins each segment's trials against all models, so that it gets
/// one name at most. These rates are of wrong names, however many comparisons there are.
struct SearchOptions {
  double false_alarm_rate = 0.02;
  double unsure_rate = 0.1;       ///< What misses the first rate but meets this one is unsure.
  double adaptation_rate = 0.01;  ///< An update needs this rate as well as the first and the gate.
};

/// A checked pipeline. It points into the registry that it was checked against.
struct Pipeline {
  std::string description;
  int training_copies = 0;
  SearchOptions search;
  /// By scope, then in file order where inputs allow.
  std::vector<Node> nodes;
  std::map<std::string, std::size_t> outputs;
  std::optional<Update> update;
  std::vector<std::string> unused;  ///< Declared nodes that no output depends on. They never run.

  /// The position after those of `scope`.
  std::size_t end_of(Scope scope) const;
  /// The first segment node that can be refitted, or else the end of the segment scope.
  std::size_t snapshot_cut() const;
  /// The last node that reads this one's output, or the node itself; `nodes.size()` for an output.
  std::size_t last_reader(std::size_t node) const;
};

/// The outputs of a pipeline's nodes, by position; null where there is none.
using Values = std::vector<Value>;

/// Checks a whole file and throws all its errors at once. `origin` names it in messages.
Pipeline parse_pipeline(std::string_view text, std::string_view origin, const Registry& registry,
                        std::span<const std::string> overrides = {});

/// For each node, a hash of its type, its options and everything upstream.
enum class Counting { all_options, training_options };
std::vector<std::string> fingerprints(const Pipeline& pipeline, Counting counting);

void write_values(const Pipeline& pipeline, std::span<const Value> values, ByteWriter& writer);
std::string values_to_bytes(const Pipeline& pipeline, std::span<const Value> values);
Values values_from_bytes(const Pipeline& pipeline, std::string_view bytes);

}  // namespace earmark::graph
