#pragma once

#include <filesystem>
#include <optional>

namespace earmark::graph {

/// The cores' worth of time that this process's control groups allow, rounded up; nothing when they
/// set no quota. oneTBB counts only the cores that it may run on, which in a container is all of
/// the host's. `root` holds `proc` and `sys`.
std::optional<int> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace earmark::graph
