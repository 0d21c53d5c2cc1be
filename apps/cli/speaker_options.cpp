#include "apps/cli/speaker_options.hpp"

#include "apps/models/installation.hpp"
#include "nodes/lists/fields.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

/// Seconds, or [h:]m:s.
std::optional<double> time_option(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return {};
  const std::string text = arguments.text(name);
  return lists::seconds_of_time(text, [&](std::string_view part) {
    const double number = lists::parse_number(part).value_or(-1);
    if (number < 0)
      graph::fail("--{} is '{}'; expected seconds, or a time such as 1:23.5", name, text);
    return number;
  });
}

}  // namespace

std::vector<Option> with_database_options(std::vector<Option> own) {
  own.push_back({"db", "FILE", "the database of speakers (earmark.db)", Option::Role::input});
  own.push_back({"system", "SYSTEM",
                 "starter, neural or a file (default: the database's own; a new one takes neural "
                 "if its networks are installed)",
                 Option::Role::input});
  return with_run_options(std::move(own));
}

std::vector<Option> with_span_options(std::vector<Option> own) {
  own.push_back({"start", "TIME", "use the audio from here on, in seconds or [h:]m:s"});
  own.push_back({"end", "TIME", "use the audio up to here"});
  return own;
}

std::filesystem::path database_path(const Arguments& arguments) {
  for (const std::string name : {"db", "system"}) {
    if (arguments.has(name) && arguments.text(name).empty()) {
      graph::fail("--{} is empty; name a file, or leave it out", name);
    }
  }
  return arguments.text("db", "earmark.db");
}

graph::System system_for(speakers::Database& database, const Arguments& arguments) {
  return database.system(arguments.text("system"), arguments.all("set"));
}

graph::System system_for_new_database(Runner& runner) {
  if (runner.arguments().has("system")) return runner.system();
  const std::string name = models::best_builtin_system();
  runner.note(name == "neural"
                  ? "A new database: it uses the neural system"
                  : "A new database: it uses the starter system. For far fewer errors, run "
                    "'earmark models get', then 'earmark speakers use neural'");
  return load_system(name, runner.arguments().all("set"));
}

speakers::Excerpts excerpts_after_name(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const speakers::TimeSpan span{time_option(arguments, "start").value_or(0),
                                time_option(arguments, "end")};
  if (span.end_s && *span.end_s <= span.start_s) graph::fail("--end must be later than --start");
  return speakers::walk_excerpts({arguments.positional.begin() + 1, arguments.positional.end()},
                                 span, database_path(arguments), runner);
}

std::optional<double> rate_option(const Arguments& arguments) {
  if (!arguments.has("false-alarm-rate")) return {};
  return arguments.number("false-alarm-rate", 0, 1e-9, 1);
}

}  // namespace earmark::cli
