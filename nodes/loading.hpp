#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/system.hpp"
#include "nodes/registry.hpp"

namespace earmark {

std::vector<std::string> builtin_pipeline_names();

/// A built-in pipeline by name, or a pipeline file.
graph::Pipeline load_pipeline(const std::string& name_or_path,
                              std::span<const std::string> overrides = {},
                              const graph::Registry& registry = standard_nodes());

/// A system of any release, from its bytes. `origin` names them in messages.
graph::System read_system(std::string_view bytes, std::string_view origin,
                          const graph::Registry& registry = standard_nodes());

bool is_builtin_system(const std::string& name);

/// A system file, or else the built-in "starter" or "neural". An empty name means the starter.
graph::System load_system(const std::string& name_or_path,
                          std::span<const std::string> overrides = {},
                          const graph::Registry& registry = standard_nodes());

/// What a result's last bits depend on, such as "earmark 0.1.0 on AVX2".
std::string build_description();

}  // namespace earmark
