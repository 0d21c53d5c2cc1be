#include "graph/cpu_quota.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace earmark::graph {
namespace {

/// In cores. Without a quota, version 2 of control groups says "max" and version 1 says -1.
double quota_in(const std::filesystem::path& group) {
  double quota_us = 0;
  double period_us = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota_us >> period_us)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota_us;
    std::ifstream(group / "cpu.cfs_period_us") >> period_us;
  }
  return quota_us > 0 && period_us > 0 ? quota_us / period_us : HUGE_VAL;
}

}  // namespace

std::optional<int> cpu_quota(const std::filesystem::path& root) {
  double cores = HUGE_VAL;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is "id:controllers:path". Version 2 has one hierarchy, with no controllers named.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos)
      continue;
    // The quota of every group above counts too. A container sees its own group at the top.
    std::filesystem::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    cores = std::min(cores, quota_in(group));
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      cores = std::min(cores, quota_in(group /= part));
    }
  }
  return cores < 1e6 ? std::optional(static_cast<int>(std::ceil(cores))) : std::nullopt;
}

}  // namespace earmark::graph
