#include <algorithm>

#include "apps/cli/shard_options.hpp"
#include "apps/cli/speaker_options.hpp"
#include "apps/cluster/slurm.hpp"
#include "graph/files.hpp"
#include "graph/hash.hpp"

namespace earmark::cli {
namespace {

/// The command after `--`, checked as far as it can be without its inputs.
Arguments job_to_submit(const std::vector<std::string>& words) {
  if (words.front() != "score" && words.front() != "scan") {
    graph::fail("only score and scan can be submitted, not '{}'", words.front());
  }
  const Command command = command_named(words.front());
  const auto job = parse(command, {words.begin() + 1, words.end()});
  if (!job) graph::fail("'earmark {} --help' shows its options", command.name);
  require_shareable(*job);
  if (!job->has("work")) graph::fail("add --work DIR, a folder that every machine can reach");
  if (job->text("out", "-") == "-") graph::fail("add --out FILE, for the merge to write");
  for (const Option& option : command.options) {
    if (!job->has(option.name)) continue;
    if (option.name == "shard" || option.name == "stage" || option.name == "trace") {
      graph::fail("--{} is for one task, so a submitted command cannot have it", option.name);
    }
    const std::string value = job->text(option.name);
    if (!option.value_name.empty() && value.empty()) graph::fail("--{} is empty", option.name);
    if (option.role == Option::Role::input && !std::filesystem::exists(value)) {
      graph::fail("--{} is {}, which does not exist", option.name, value);
    }
  }
  if (command.name == "scan") speakers::Database{database_path(*job)};
  return *job;
}

std::vector<cluster::Stage> stages_of(const std::string& name, const Arguments& job,
                                      std::size_t count) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const auto command = [&](const std::string& subcommand, const Arguments& arguments) {
    std::vector<std::string> words = words_of(arguments);
    words.insert(words.begin(), {program, subcommand});
    return cluster::shell_command(words);
  };
  // Jobs that share a work folder keep their shards apart.
  const std::string tag =
      graph::hash_of(std::filesystem::current_path().string(), words_of(job), count).substr(0, 12);
  const std::string prefix = std::filesystem::path(job.text("work")) / (name + "-" + tag + "-");
  const std::string task(1, cluster::task_mark);

  std::vector<cluster::Stage> stages;
  Arguments shard = job;
  shard.options["shard"] = {task + "/" + std::to_string(count)};
  shard.options["out"] = {prefix + task + ".shard"};
  if (name == "score") {
    Arguments prepare = shard;
    prepare.options.erase("out");
    prepare.options["stage"] = {"prepare"};
    stages.push_back({"prepare", count, command(name, prepare)});
  }
  stages.push_back({"run", count, command(name, shard)});

  Arguments merge;
  for (const char* option : {"out", "threads", "memory", "quiet"}) {
    if (job.has(option)) merge.options[option] = job.all(option);
  }
  stages.push_back(
      {"merge", 1,
       command("merge", merge) + " -- " + cluster::shell_command({prefix}) + "*.shard"});
  return stages;
}

void print_stages(const std::vector<cluster::Stage>& stages, const std::string& wanted) {
  for (const cluster::Stage& stage : stages) {
    if (stage.command.find('\n') != std::string::npos) {
      graph::fail("a word holds a line break, so the commands cannot be printed one to a line");
    }
    if (!wanted.empty() && stage.name != wanted) continue;
    for (std::size_t task = 1; task <= stage.task_count; ++task) {
      fmt::print("{}\n", stage.command_for(std::to_string(task)));
    }
  }
}

ExitStatus submit_job(const Arguments& arguments) {
  Arguments job = job_to_submit(arguments.positional);
  const std::size_t count = arguments.integer("shards", 0, 1, cluster::max_shards);
  // Slurm gives a task one core unless it is asked for more, and parallel starts a task per core.
  const std::string threads = std::to_string(job.integer("threads", 1, 1, 1024));
  job.options["threads"] = {threads};
  const auto stages = stages_of(arguments.positional.front(), job, count);
  arguments.choice("stage", {"prepare", "run", "merge"});
  if (arguments.has("dry-run")) {
    print_stages(stages, arguments.text("stage"));
    return ExitStatus::done;
  }
  if (arguments.has("stage")) graph::fail("--stage chooses what --dry-run prints; give both");

  const std::filesystem::path work = job.text("work");
  if (create_directories(work)) permissions(work, std::filesystem::perms::owner_all);
  create_directory(work / "logs");
  // Fails now, and not after the queue and the work, if the result cannot be written.
  const graph::OutputFile never_committed(job.text("out"));
  std::vector<std::string> options = arguments.all("sbatch");
  options.insert(options.begin(), "--cpus-per-task=" + threads);
  const auto ids = cluster::submit_stages(stages, work / "logs", options);
  fmt::print("stage\tjob\ttasks\n");
  for (std::size_t i = 0; i < ids.size(); ++i) {
    fmt::print("{}\t{}\t{}\n", stages[i].name, ids[i], stages[i].task_count);
  }
  Console(false).note(fmt::format("The merge will write {}; the logs go to {}", job.text("out"),
                                  (work / "logs").string()));
  return ExitStatus::done;
}

}  // namespace

Command submit_command() {
  return {
      .name = "submit",
      .summary =
          "Send a score or scan to Slurm, as job arrays that end in a merge.\n"
          "The command needs --work and --out on a disk that every machine shares. Its --threads\n"
          "is the cores for each task (1). Submit it again to resume.",
      .positional = "-- score|scan ...",
      .min_positional = 1,
      .example =
          "earmark submit --shards 16 --sbatch=--time=2:00:00 -- \\\n"
          "    scan calls --work work --threads 4 --out hits.tsv",
      .options = {{.name = "shards",
                   .value_name = "N",
                   .help = "how many tasks each stage has",
                   .required = true},
                  {.name = "sbatch",
                   .value_name = "OPTION",
                   .help = "pass this to sbatch, as in --sbatch=--mem=4G; may be repeated",
                   .repeatable = true},
                  {"dry-run", "", "print the tasks' commands in order, one to a line"},
                  {"stage", "STAGE", "print only this one: prepare, run or merge"}},
      .run = submit_job};
}

}  // namespace earmark::cli
