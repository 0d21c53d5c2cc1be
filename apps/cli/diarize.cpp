#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/diarize/writer.hpp"
#include "graph/error.hpp"

namespace earmark::cli {
namespace {

exports::Format diarization_format(const Arguments& arguments) {
  if (!arguments.has("format")) {
    return diarize::format_of_file(arguments.text("out")).value_or(diarize::formats[0]);
  }
  std::vector<std::string> names;
  names.reserve(diarize::formats.size());
  for (const exports::Format& format : diarize::formats) names.emplace_back(format.name);
  return diarize::formats.at(arguments.choice("format", names));
}

ExitStatus diarize_recordings(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  diarize::DiarizeOptions options;
  if (arguments.has("speakers")) options.speakers = arguments.integer("speakers", 0, 1, 100);
  std::optional<speakers::Database> database;
  if (arguments.has("db")) options.database = &database.emplace(database_path(arguments));
  const graph::System system = database ? system_for(*database, arguments) : runner.system();
  diarize::Writer writer(arguments.positional,
                         {.format = diarization_format(arguments),
                          .out = arguments.text("out", "-"),
                          .force = arguments.has("force")},
                         arguments.text("talk-time"), runner);
  diarize::diarize(arguments.positional, system, options, runner.resources(),
                   [&](const diarize::Conversation& conversation) {
                     runner.clear_bar();
                     writer.add(conversation);
                     if (!conversation.has_failed) runner.note(diarize::talk_times(conversation));
                   });
  writer.commit();
  if (writer.written_count() + runner.failure_count() == 0) {
    graph::fail("found no audio in {}", graph::join(arguments.positional));
  }
  return tally_failures(runner, "the output leaves out what failed");
}

}  // namespace

Command diarize_command() {
  using Role = Option::Role;
  return {.name = "diarize",
          .summary =
              "Say who spoke when, in files, folders and archives.\n"
              "Nobody needs to be enrolled. Each voice's talk time goes to standard error.",
          .positional = "PATH...",
          .min_positional = 1,
          .example = "earmark diarize meeting.flac --db earmark.db --out meeting.vtt",
          .options = with_run_options(
              {{"speakers", "N", "how many voices each recording has (default: find out)"},
               {"db", "FILE", "name the voices that are speakers of this database", Role::input},
               {"out", "PATH",
                "a file, or a folder for srt, vtt and audacity (default: standard output)",
                Role::output},
               {"format", "FORMAT",
                "rttm, tsv, json, srt, vtt or audacity (default: as --out ends, or rttm)"},
               {"talk-time", "FILE", "write each voice's talk time as TSV", Role::output},
               {"force", "", "replace files in the --out folder that hold something else"},
               system_option()}),
          .run = with_runner<diarize_recordings>};
}

}  // namespace earmark::cli
