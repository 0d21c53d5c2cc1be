#include "apps/cluster/slurm.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "tests/support/scratch.hpp"

namespace earmark::cluster {
namespace {

/// Stands in for Slurm's programs. Its sbatch prints a banner, and runs an array's tasks at once.
struct FakeSlurm : testing::Scratch {
  std::string old_path = std::getenv("PATH");

  FakeSlurm() {
    const std::string start = "#!/bin/sh\ncd " + path().string() + "\n";
    write("bin/sbatch", start + R"(cat >script; echo "$*" >>calls; count=1
for word; do case $word in --array=1-*) count=${word#*=1-};; *-refused) exit 1;; esac; done
for i in $(seq ${count%%%*}); do SLURM_ARRAY_TASK_ID=$i sh script >>ran; done
printf '2 nodes are down\n%s;west\n' $(wc -l <calls)
)");
    write("bin/scontrol", start + "cat config");
    write("bin/scancel", start + "echo $* >cancelled");
    run("chmod +x bin/*");
    setenv("PATH", ((path() / "bin").string() + ":" + old_path).c_str(), 1);
  }
  ~FakeSlurm() { setenv("PATH", old_path.c_str(), 1); }

  std::vector<std::string> submit(const std::string& last,
                                  const std::vector<std::string>& options) const {
    return submit_stages({{"run", 5, std::string("echo ") + task_mark}, {last, 1, "echo end"}},
                         path(), options);
  }
};

}  // namespace

TEST_CASE_FIXTURE(FakeSlurm, "a stage is split into arrays that the cluster allows") {
  write("config", "MaxArraySize            = 3\nMaxJobCount             = 10000\n");
  CHECK(submit("merge", {}) == std::vector<std::string>{"1,2,3", "4"});
  CHECK(read("ran") == "1\n2\n3\n4\n5\nend\n");
  CHECK_HAS(read("calls"), "--array=1-2 --clusters=west\n");
  CHECK_HAS(read("calls"), "--dependency=afterok:1:2:3 ");
}

TEST_CASE_FIXTURE(FakeSlurm, "a cluster without arrays gets a job for each task") {
  write("config", "MaxArraySize            = 0\n");
  CHECK(submit("merge", {}) == std::vector<std::string>{"1,2,3,4,5", "6"});
  CHECK(read("ran") == "1\n2\n3\n4\n5\nend\n");
  CHECK(read("calls").find("--array") == std::string::npos);
}

TEST_CASE_FIXTURE(FakeSlurm, "a throttle holds across a stage's arrays") {
  write("config", "MaxArraySize = 1001\nSchedulerParameters = max_array_tasks=3\n");
  submit("merge", {"--array=%2"});
  CHECK_HAS(read("calls"), "--array=1-3%2\n");
  CHECK_HAS(read("calls"), "--array=1-2%2 --dependency=afterok:1 ");
}

TEST_CASE_FIXTURE(FakeSlurm, "when a job is refused, the others are cancelled on their cluster") {
  CHECK_HAS(testing::error_of([&] { submit("refused", {}); }), "sbatch refused");
  CHECK(read("cancelled") == "--clusters=west 1\n");
}

}  // namespace earmark::cluster
