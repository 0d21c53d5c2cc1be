#include "graph/cpu_quota.hpp"

#include <doctest/doctest.h>

#include "tests/support/scratch.hpp"

namespace earmark::graph {

TEST_CASE("the CPU quota is the least of the process's group and those above it") {
  const testing::Scratch root;
  CHECK_FALSE(cpu_quota(root.path()));
  root.write("proc/self/cgroup", "0::/pods/one\n");
  root.write("sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
  CHECK_FALSE(cpu_quota(root.path()));
  root.write("sys/fs/cgroup/pods/cpu.max", "250000 100000\n");
  CHECK(cpu_quota(root.path()) == 3);
  root.write("sys/fs/cgroup/pods/one/cpu.max", "10000 100000\n");
  CHECK(cpu_quota(root.path()) == 1);
}

TEST_CASE("a container's quota is found in version 1 of control groups") {
  const testing::Scratch root;
  root.write("proc/self/cgroup", "5:cpuset:/docker/1\n3:cpu,cpuacct:/docker/1\n0::/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK_FALSE(cpu_quota(root.path()));
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  CHECK(cpu_quota(root.path()) == 2);
}

}  // namespace earmark::graph
