#pragma once

#include <string>

#include "graph/pipeline.hpp"

namespace earmark::graph {

/// Gives every option its value, so that later changes of a default do not reach this pipeline.
Pipeline with_defaults(Pipeline pipeline);

/// A file that parses to the same pipeline.
std::string to_toml(const Pipeline& pipeline);

/// The same without the recording scope and the `[search]` table, on which no trial depends.
std::string trials_to_toml(const Pipeline& pipeline);

/// A drawing for Graphviz.
std::string to_dot(const Pipeline& pipeline);

/// A node type's entry in the reference, as Markdown.
std::string to_markdown(const NodeType& type);

}  // namespace earmark::graph
