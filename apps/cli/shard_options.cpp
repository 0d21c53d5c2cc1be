#include "apps/cli/shard_options.hpp"

#include "apps/cli/speaker_options.hpp"
#include "apps/cluster/archive.hpp"
#include "graph/files.hpp"
#include "graph/hash.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {

Option shard_option() {
  return {"shard", "I/N", "do share I of N, and write to --out a file for 'earmark merge'"};
}

void require_shareable(const Arguments& arguments) {
  if (arguments.has("follow")) graph::fail("--follow never ends, so it cannot be sharded");
  std::vector<std::string> inputs = arguments.positional;
  for (const char* name : {"system", "enroll", "trials", "key"}) {
    inputs.push_back(arguments.text(name));
  }
  for (const std::string& input : inputs) {
    if (input == "-" || input == "/dev/stdin" || std::filesystem::is_fifo(input)) {
      graph::fail("shards cannot share the pipe {}; save it in a file that they can all read",
                  input);
    }
  }
}

std::optional<cluster::Shard> shard_of(const Arguments& arguments) {
  if (!arguments.has("shard")) return std::nullopt;
  require_shareable(arguments);
  return cluster::parse_shard(arguments.text("shard"));
}

std::string shard_path(const Arguments& arguments) {
  if (arguments.text("out", "-") == "-") {
    graph::fail("a shard needs --out, a file of its own for 'earmark merge' to read");
  }
  return arguments.text("out");
}

std::vector<std::string> words_of(const Arguments& arguments) {
  std::vector<std::string> words;
  for (const auto& [name, values] : arguments.options) {
    for (const std::string& value : values) {
      words.push_back("--" + name + (value.empty() ? "" : "=" + value));
    }
  }
  if (!arguments.positional.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.positional.begin(), arguments.positional.end());
  return words;
}

ExitStatus scan_shard(Runner& runner, cluster::Shard shard,
                      const std::function<scan::Scanner(speakers::Database&)>& make) {
  const Arguments& arguments = runner.arguments();
  graph::WorkFolder* work = runner.work();
  if (work == nullptr) graph::fail("shards of a scan need --work, a folder that they all share");
  graph::OutputFile out(shard_path(arguments));
  ScanCommand command{std::filesystem::current_path(), arguments};
  for (const char* own : {"shard", "out", "threads", "memory", "trace", "quiet"}) {
    command.arguments.options.erase(own);
  }
  const std::string job = graph::hash_of(command);

  const cluster::DatabaseCopy snapshot(database_path(arguments),
                                       work->path() / (graph::hash_of(job, shard) + ".db"));
  speakers::Database database(snapshot.path());
  scan::Scanner scanner = make(database);
  scanner.start_afresh(arguments.positional);
  const auto is_outside_work = [&](const std::string& path) {
    std::error_code absent;
    return !equivalent(std::filesystem::path(path), work->path(), absent);
  };
  const std::size_t windows = cluster::extract_share(scanner, database, arguments.positional, shard,
                                                     is_outside_work, runner.resources());
  out.write(
      cluster::ShardFile{"scan", build_description(),
                         graph::hash_of(job, scanner.extractor().system().recording_fingerprint()),
                         shard, graph::to_bytes(command)}
          .to_bytes());
  out.commit();
  runner.note(fmt::format("Shard {} prepared {} of its {} windows of audio", shard.text(),
                          work->added(std::string(scan::window_cache_kind)), windows));
  return ExitStatus::done;
}

}  // namespace earmark::cli
