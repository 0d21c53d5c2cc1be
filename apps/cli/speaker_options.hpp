#pragma once

#include "apps/cli/runner.hpp"
#include "apps/search/speakers/database.hpp"
#include "apps/search/speakers/excerpts.hpp"
#include "apps/search/speakers/records.hpp"

// What the commands that use the database of speakers share.
namespace earmark::cli {

/// `own`, then --db, --system and the run options.
std::vector<Option> with_database_options(std::vector<Option> own);

/// `own`, then --start and --end.
std::vector<Option> with_span_options(std::vector<Option> own);

std::filesystem::path database_path(const Arguments& arguments);

/// --system, or else the database's own, with --set applied.
graph::System system_for(speakers::Database& database, const Arguments& arguments);

/// --system, or else the best built-in one that can run here, which it names.
graph::System system_for_new_database(Runner& runner);

/// The audio in the PATH arguments after NAME, each cut to --start and --end.
speakers::Excerpts excerpts_after_name(Runner& runner);

/// --false-alarm-rate, if it is given.
std::optional<double> rate_option(const Arguments& arguments);

}  // namespace earmark::cli
