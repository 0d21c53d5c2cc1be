#include "apps/cli/speaker_options.hpp"

#include "graph/flow.hpp"
#include "nodes/audio/walker.hpp"
#include "nodes/lists/fields.hpp"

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
  own.push_back({"system", "FILE",
                 "a trained system (default: the database's own; at first, the starter system)",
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

std::size_t groups_under_way() { return 3 + graph::thread_count() / 16; }

void walk_excerpts(Runner& runner, std::vector<std::string> paths, const GroupWork& work) {
  const double start_s = time_option(runner.arguments(), "start").value_or(0);
  const std::optional<double> end_s = time_option(runner.arguments(), "end");
  if (end_s && *end_s <= start_s) graph::fail("--end must be later than --start");

  const speakers::Locator locate(paths);
  audio::Walker walker(std::move(paths));
  std::size_t found = 0;
  std::size_t skipped = 0;
  graph::run_in_order(groups_under_way(), [&]() -> graph::Work {
    std::vector<speakers::Excerpt> group;
    while (group.size() < excerpts_per_group) {
      auto entry = walker.next();
      if (!entry) break;
      if (entry->kind == audio::Entry::Kind::skipped) {
        ++skipped;
        continue;
      }
      audio::Source& source = entry->source;
      source.fault = entry->cause;
      source.start_s = start_s;
      source.end_s = end_s;
      group.push_back({source, locate(source.path)});
      runner.progress("files", ++found, 0);
    }
    if (group.empty()) return {};
    return [&work, group = std::move(group)] { return work(group); };
  });
  if (found == 0) graph::fail("there is no audio in what was given");
  if (skipped > 0)
    runner.note("Skipped " + graph::counted(skipped, "file") + " that held no audio");
}

}  // namespace earmark::cli
