#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/miniature.hpp"

namespace earmark::testing {
namespace {

/// A copy of the miniature's eval set, which the tests may damage.
struct ShardedJob : Scratch {
  ShardedJob() {
    succeed(fmt::format("mkdir audio && cp {0}/audio/*1[2-5].wav audio && cp {0}/eval/* .",
                        miniature().path().string()));
  }

  std::string succeed(const std::string& command) const {
    const Outcome outcome = run("set -e; " + command);
    INFO(outcome.err);
    CHECK(outcome.status == 0);
    return outcome.err;
  }

  std::string refusal(const std::string& command) const {
    const Outcome outcome = run(command);
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    return outcome.err;
  }

  /// Runs `earmark COMMAND` as each of three shards, with $i as its number.
  std::string each_shard(const std::string& command) const {
    return succeed("for i in 1 2 3; do earmark " + command + " --shard $i/3; done");
  }

  std::string system = " --system " + miniature_system("afrl2006");
  std::string score = "score --enroll 1call.trn --trials trials.ndx --audio audio" + system;
};

}  // namespace

TEST_CASE_FIXTURE(ShardedJob, "shards give one process's bytes, failures and exit status") {
  write("audio/june14.wav", "not audio");
  remove(*this / "audio/ivr12.wav");
  const std::string adapted = score + " --adapt unsupervised --shuffle 1";
  const Outcome alone = run("earmark " + adapted);
  CHECK(alone.status == 3);
  CHECK(alone.out != run("earmark " + score + " --shuffle 1").out);

  CHECK_HAS(each_shard(adapted + " --work work --stage prepare"), "prepared 7 of its 7 segments");
  CHECK_HAS(each_shard(adapted + " --work work --stage prepare"), "prepared 0 of its 7 segments");
  // The second stage reads no audio: it does not notice zeros of the same size and time.
  succeed(
      "for f in audio/*; do head -c $(wc -c <$f) /dev/zero >zeros; touch -r $f zeros; mv zeros $f; "
      "done");
  each_shard(adapted + " --work work --out $i.shard");
  const Outcome merged = run("earmark merge 3.shard 1.shard 2.shard");
  CHECK(merged.status == 3);
  CHECK(merged.out == alone.out);
  CHECK_HAS(merged.err, "june14");
  CHECK_HAS(merged.err, "2 inputs failed; 19 of 75 trials have the decision 'failed'");
}

TEST_CASE_FIXTURE(ShardedJob, "audio that changes after the first stage is read again") {
  each_shard(score + " --work work --stage prepare");
  succeed("cp audio/carlo13.wav audio/june13.wav");
  each_shard(score + " --work work --format nist --out $i.shard");
  succeed("earmark merge *.shard --out merged; earmark " + score + " --format nist | cmp - merged");
}

TEST_CASE_FIXTURE(ShardedJob, "merge refuses missing, repeated and mismatched shards") {
  each_shard(score + " --work work --out $i");
  CHECK_HAS(refusal("earmark merge 1 3"), "missing 1 of 3 shards: 2/3");
  CHECK_HAS(refusal("cp 2 copy; earmark merge 1 2 3 copy"), "shard 2/3 is repeated");
  CHECK_HAS(refusal("head -c 300 2 >cut; earmark merge 1 cut 3"), "cut: is damaged");
  const auto with_other = [&](const std::string& options) {
    succeed("earmark " + score + " --work work --out other " + options);
    return refusal("earmark merge 1 2 other");
  };
  CHECK_HAS(with_other("--shard 7/7"), "as one of 7 shards, not of 3");
  CHECK_HAS(with_other("--shard 3/3 --adapt unsupervised"), "other options");
  CHECK_HAS(with_other("--shard 3/3 --shuffle 1"), "other options");
  succeed("cp audio/carlo13.wav audio/june13.wav");
  CHECK_HAS(with_other("--shard 3/3"), "changed between them");
  CHECK_HAS(refusal("earmark " + score + " --shard 0/3 --out x"), "I from 1 to N");
}

TEST_CASE_FIXTURE(ShardedJob,
                  "a sharded scan is one scan, and only its merge changes the database") {
  succeed("for name in june carlo; do earmark enroll $name audio/${name}12.wav" + system +
          "; done; tar cf more.tar audio/*15.wav; rm audio/*15.wav audio/*12.wav; "
          "cp earmark.db before.db; cp earmark.db alone.db");
  write("audio/broken.wav", "");
  const std::string scan = "scan audio more.tar --adapt --doubtful";
  const Outcome alone = run("earmark " + scan + " --db alone.db");
  CHECK(alone.status == 3);
  CHECK_HAS(alone.out, "carlo\tmore.tar/audio/carlo15.wav");

  each_shard(scan + " --work work --out $i.shard");
  CHECK((read("earmark.db") == read("before.db")));
  const std::string entries = "find work -type f -printf '%p %i\\n' | sort";
  const std::string prepared = run(entries).out;
  CHECK(run("find work/windows -type f | wc -l").out == "15\n");
  const Outcome merged = run("mkdir elsewhere; cd elsewhere; earmark merge ../*.shard --out hits");
  CHECK(merged.status == 3);
  CHECK(read("elsewhere/hits") == alone.out);
  CHECK(run(entries).out == prepared);
  CHECK(run("earmark speakers history carlo --json").out ==
        run("earmark speakers history carlo --json --db alone.db").out);
}

TEST_CASE_FIXTURE(ShardedJob, "submit's commands keep a user's words as they are") {
  const std::string odd = "it's $(touch pwned) `touch pwned` *";
  write("name", odd);
  const std::string job = score + R"sh( --work "$(cat name)" --out "$(cat name).tsv")sh";
  const std::string expected = run("earmark " + score).out;
  succeed("earmark submit --shards 2 --dry-run -- " + job + " >commands; sh -e commands");
  CHECK(read(odd + ".tsv") == expected);
  CHECK(run("earmark submit --shards 2 --dry-run --stage run -- " + job + " | wc -l").out == "2\n");

  // This sbatch runs an array's tasks at once, from another folder.
  write("bin/sbatch", R"(#!/bin/sh
cat >script; echo "$*" >>calls; script=$PWD/script
for word; do case $word in --array=1-*) count=${word#*=1-};; esac; done
for i in $(seq $count); do (cd /; SLURM_ARRAY_TASK_ID=$i sh "$script" >&2) || exit 1; done
echo "$(wc -l <calls);cluster"
)");
  write("bin/scontrol", "#!/bin/sh\n");
  remove(*this / (odd + ".tsv"));
  remove_all(*this / odd);
  const Outcome sent =
      run("chmod +x bin/*; PATH=$PWD/bin:$PATH earmark submit --shards 2 "
          "--sbatch=--mem=1G -- " +
          job);
  CHECK(sent.out == "stage\tjob\ttasks\nprepare\t1\t2\nrun\t2\t2\nmerge\t3\t1\n");
  CHECK_HAS(read("calls"), "--cpus-per-task=1 --mem=1G --array=1-2 --dependency=afterok:1");
  CHECK(read(odd + ".tsv") == expected);
  CHECK(!exists(*this / "pwned"));
  CHECK_HAS(refusal("earmark submit --shards 2 --dry-run -- " + score + " --out x"), "add --work");
}

}  // namespace earmark::testing
