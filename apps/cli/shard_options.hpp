#pragma once

#include "apps/cli/runner.hpp"
#include "apps/cluster/shard.hpp"
#include "apps/search/scan/scanner.hpp"

// What the commands that run on several machines share.
namespace earmark::cli {

Option shard_option();

/// --shard, once it is clear that every shard can read the same inputs.
std::optional<cluster::Shard> shard_of(const Arguments& arguments);

/// Throws for standard input, pipes and --follow, none of which shards can share.
void require_shareable(const Arguments& arguments);

/// --out, which a shard must have.
std::string shard_path(const Arguments& arguments);

/// Words that parse to these arguments.
std::vector<std::string> words_of(const Arguments& arguments);

/// Does a shard of a scan with the scanner that `make` gives for a snapshot of the database.
ExitStatus scan_shard(Runner& runner, cluster::Shard shard,
                      const std::function<scan::Scanner(speakers::Database&)>& make);

/// The scan that a shard was part of. Its paths start from `folder`.
struct ScanCommand {
  std::string folder;
  Arguments arguments;
  void fields(auto& visit) { visit(folder, arguments.options, arguments.positional); }
};

}  // namespace earmark::cli
