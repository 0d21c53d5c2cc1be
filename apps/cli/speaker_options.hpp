#pragma once

#include "apps/cli/runner.hpp"
#include "apps/search/speakers/database.hpp"
#include "apps/search/speakers/printer.hpp"
#include "apps/search/speakers/records.hpp"
#include "graph/in_order.hpp"

// What the commands that use the database of speakers share.
namespace earmark::cli {

/// `own`, then --db, --system and the run options.
std::vector<Option> with_database_options(std::vector<Option> own);

/// `own`, then --start and --end.
std::vector<Option> with_span_options(std::vector<Option> own);

std::filesystem::path database_path(const Arguments& arguments);

/// --system, or else the database's own, with --set applied.
graph::System system_for(speakers::Database& database, const Arguments& arguments);

/// A group's work, which may run beside other groups', and returns what saves or prints its
/// results.
using GroupWork = std::function<graph::Delivery(std::span<const speakers::Excerpt>)>;

/// Hands over the audio in these PATH arguments a few at a time, each cut to --start and --end.
/// What cannot be opened is there too, and fails when it is read.
void walk_excerpts(Runner& runner, std::vector<std::string> paths, const GroupWork& work);

/// Fixed, since an enrolment is judged with the rest of its group.
inline constexpr std::size_t excerpts_per_group = 32;
/// One is read and one is saved, while the others keep the cores busy.
std::size_t groups_under_way();

}  // namespace earmark::cli
