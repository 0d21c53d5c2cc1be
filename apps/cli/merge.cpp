#include "apps/cli/shard_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/cluster/scores.hpp"
#include "graph/files.hpp"

namespace earmark::cli {
namespace {

ExitStatus merge_score_shards(const Arguments& arguments, std::vector<cluster::ShardFile> files) {
  Runner runner(arguments);
  const std::size_t shard_count = files.size();
  graph::OutputFile out(arguments.text("out", "-"));
  const cluster::MergedScores merged =
      cluster::merge_scores(std::move(files), [&](std::string_view bytes) { out.write(bytes); });
  for (const std::string& failure : merged.failures) runner.failure(failure, failure);
  const bool all_failed = merged.trial_count > 0 && merged.failed_count == merged.trial_count;
  if (all_failed && spares_earlier_output(runner)) return ExitStatus::some_inputs_failed;
  out.commit();
  runner.note(fmt::format("Merged {} from {}", graph::counted(merged.trial_count, "trial"),
                          graph::counted(shard_count, "shard")));
  warn_of_unfamiliar_audio(runner, merged.unfamiliar_count, merged.trial_count);
  return tally_failures(runner, fmt::format("{} of {} trials have the decision 'failed'",
                                            merged.failed_count, merged.trial_count));
}

ExitStatus merge_scan_shards(const Arguments& arguments, const cluster::ShardFile& file) {
  auto scan = graph::from_bytes<ScanCommand>(file.contents);
  for (const auto& [name, values] : arguments.options) scan.arguments.options[name] = values;
  if (arguments.text("out", "-") != "-") {
    scan.arguments.options["out"] = {std::filesystem::absolute(arguments.text("out"))};
  }
  std::error_code error;
  std::filesystem::current_path(scan.folder, error);
  if (error) graph::fail("cannot enter {}, where the shards ran: {}", scan.folder, error.message());
  const Command command = command_named("scan");
  return command.run(parse(command, words_of(scan.arguments)).value());
}

ExitStatus merge_shards(const Arguments& arguments) {
  std::vector<cluster::ShardFile> files = cluster::read_shards(arguments.positional);
  return files.front().command == "scan" ? merge_scan_shards(arguments, files.front())
                                         : merge_score_shards(arguments, std::move(files));
}

}  // namespace

Command merge_command() {
  return {.name = "merge",
          .summary =
              "Join the shards of a score or scan into what one process would have written.\n"
              "For a scan, this is the step that compares the voices and writes to the database.",
          .positional = "SHARD...",
          .min_positional = 1,
          .example = "earmark merge part-*.shard --out scores.tsv",
          .options = {{"out", "FILE", "the scores or hits (default: standard output)",
                       Option::Role::output},
                      {"threads", "N", "threads to use for a scan (default: one per core)"},
                      {"memory", "SIZE", "memory for a scan's waiting models (1G)"},
                      {"quiet", "", "print only results and failures"}},
          .run = merge_shards};
}

}  // namespace earmark::cli
