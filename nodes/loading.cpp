#include "nodes/loading.hpp"

#include <hwy/targets.h>

#include <filesystem>

#include "graph/declaration.hpp"
#include "graph/files.hpp"
#include "graph/version.hpp"
#include "nodes/builtin/files.hpp"
#include "nodes/diarization/standard_scope.hpp"

namespace earmark {

std::vector<std::string> builtin_pipeline_names() {
  std::vector<std::string> names;
  for (const auto& [name, bytes] : builtin_files()) {
    if (name.ends_with(".toml")) names.push_back(std::filesystem::path(name).stem());
  }
  return names;
}

graph::Pipeline load_pipeline(const std::string& name_or_path,
                              std::span<const std::string> overrides,
                              const graph::Registry& registry) {
  const auto files = builtin_files();
  if (const auto builtin = files.find(name_or_path + ".toml"); builtin != files.end()) {
    return graph::parse_pipeline(builtin->second, builtin->first, registry, overrides);
  }
  if (!std::filesystem::exists(name_or_path)) {
    graph::fail("'{}' is neither a file nor a built-in pipeline; {}", name_or_path,
                graph::suggest(name_or_path, builtin_pipeline_names()));
  }
  return graph::parse_pipeline(graph::read_file(name_or_path, graph::max_pipeline_bytes),
                               name_or_path, registry, overrides);
}

graph::System read_system(std::string_view bytes, std::string_view origin,
                          const graph::Registry& registry) {
  return diarization::with_recording_scope(graph::system_from_bytes(bytes, origin, registry),
                                           registry);
}

bool is_builtin_system(const std::string& name) {
  return builtin_files().contains(name + ".system");
}

graph::System load_system(const std::string& name_or_path, std::span<const std::string> overrides,
                          const graph::Registry& registry) {
  const std::string name = name_or_path.empty() ? "starter" : name_or_path;
  const graph::System system =
      is_builtin_system(name) && !std::filesystem::is_regular_file(name_or_path)
          ? read_system(builtin_files()[name + ".system"], "the " + name + " system", registry)
          : read_system(graph::read_file(name, graph::max_system_bytes), name, registry);
  return graph::with_overrides(system, registry, overrides);
}

std::string build_description() {
  return fmt::format("earmark {} on {}", graph::version(),
                     hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
}

}  // namespace earmark
