#include <unistd.h>

#include <atomic>
#include <csignal>

#include "apps/cli/allocation.hpp"
#include "apps/cli/shard_options.hpp"
#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/scan/follow.hpp"
#include "graph/files.hpp"
#include "nodes/audio/forms.hpp"

namespace earmark::cli {
namespace {

std::atomic<bool> is_interrupted = false;

/// All that was reported is committed, so there is nothing to do but say so.
extern "C" void end_scan(int number) {
  constexpr std::string_view message = "\nInterrupted; the same command carries on from here\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
  raise(number);
}

extern "C" void stop_following(int /*number*/) { is_interrupted = true; }

/// A second signal ends the program at once.
void on_interrupt(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

scan::HitFormat hit_format(const Arguments& arguments) {
  using Kind = scan::HitFormat::Kind;
  auto chosen = static_cast<Kind>(arguments.choice("format", {"tsv", "json", "rttm"}));
  if (!arguments.has("format") && !arguments.has("json")) {
    const std::string ending = audio::extension_of(arguments.text("out"));
    if (ending == "json" || ending == "jsonl") chosen = Kind::json;
    if (ending == "rttm") chosen = Kind::rttm;
  }
  if (arguments.has("json") && arguments.has("format") && chosen != Kind::json) {
    graph::fail("--json and --format disagree; give one of them");
  }
  if (chosen == Kind::rttm && arguments.has("doubtful")) {
    graph::fail("RTTM cannot mark a hit as doubtful; leave out --doubtful, or use TSV or JSON");
  }
  return {arguments.has("json") ? Kind::json : chosen, arguments.has("doubtful"),
          arguments.positional};
}

scan::ScanOptions scan_options(const Arguments& arguments) {
  using Fit = scan::ScanOptions::Fit;
  if (arguments.has("refit") && arguments.has("no-fit"))
    graph::fail("give --refit or --no-fit, not both");
  return {rate_option(arguments), arguments.has("adapt"),
          arguments.has("refit")    ? Fit::again
          : arguments.has("no-fit") ? Fit::never
                                    : Fit::extend,
          [] { return is_interrupted.load(); }, arguments.has("keep-prompts")};
}

ExitStatus scan_archive(Runner& runner) {
  return_large_blocks();
  const Arguments& arguments = runner.arguments();
  if (const auto shard = shard_of(arguments)) {
    return scan_shard(runner, *shard, [&](speakers::Database& snapshot) {
      if (arguments.has("again")) snapshot.renew_all_searches();
      return scan::Scanner(snapshot, system_for(snapshot, arguments), scan_options(arguments),
                           runner.resources());
    });
  }
  speakers::Database database(database_path(arguments));
  scan::Scanner scanner(database, system_for(database, arguments), scan_options(arguments),
                        runner.resources());
  // Fails now, and not after hours, if the report cannot be written.
  if (arguments.has("report")) graph::OutputFile{arguments.text("report")};
  scan::Outputs outputs({arguments.text("out", "-"), arguments.text("report"), database.path(),
                         arguments.has("follow"), [&] { runner.clear_bar(); }},
                        hit_format(arguments), runner);
  if (arguments.has("again")) database.renew_all_searches();
  if (arguments.has("follow")) {
    on_interrupt(stop_following);
    follow(
        arguments.positional,
        std::chrono::duration<double>(arguments.number("settle", 3, 0, 86400)), database, scanner,
        outputs, [] { return is_interrupted.load(); }, runner);
  } else {
    on_interrupt(end_scan);
    scanner.run(arguments.positional, outputs.findings());
    const scan::Tally done = outputs.findings().tally();
    const bool all_failed = done.failed > 0 && done.searched + done.matches + done.unsure == 0;
    if (!all_failed || !spares_earlier_output(runner)) outputs.save();
  }

  const scan::Tally tally = outputs.findings().tally();
  for (const std::string& sentence : scanner.prompts().summary()) runner.note(sentence);
  for (const std::string& sentence : tally.summary()) runner.note(sentence);
  if (arguments.has("adapt")) {
    runner.note(fmt::format("Models took {}; 'earmark speakers history NAME' shows them",
                            graph::counted(scanner.tally().updates, "new update")));
  }
  for (const std::string& sentence : scanner.remarks()) runner.note(sentence);
  const bool any_failed = arguments.has("follow") ? tally.failed > 0 : runner.failure_count() > 0;
  return any_failed ? ExitStatus::some_inputs_failed : ExitStatus::done;
}

}  // namespace

Command scan_command() {
  using Role = Option::Role;
  return {
      .name = "scan",
      .summary =
          "Find the enrolled speakers in files, folders and archives.\n"
          "A PATH may be a tar or zip archive, or - for standard input. Run the same command "
          "again\n"
          "to resume, or to take in new files and speakers; it still prints all hits.",
      .positional = "PATH...",
      .min_positional = 1,
      .example = "earmark scan calls.tar.gz --adapt --out hits.tsv --report hits.html",
      .options = with_database_options(
          {{"adapt", "", "let models learn from the speech that matches them well"},
           {"false-alarm-rate", "P", "of wrong names, per side and five minutes (0.02)"},
           {"out", "FILE", "the hits (default: standard output, as they are found)", Role::output},
           {"format", "FORMAT", "tsv, json or rttm (default: as --out ends, or tsv)"},
           {"json", "", "the same as --format json: an object a line"},
           {"doubtful", "", "also print what fell just short, as 'unsure'"},
           {"report", "FILE.html", "write a page with rankings, timelines and a player",
            Role::output},
           {"follow", "", "keep watching for new and grown files, until Ctrl-C"},
           {"settle", "SECONDS", "how long a followed file must stay unchanged (3)"},
           {"again", "", "search what has been searched, with the models as they are now"},
           {"keep-prompts", "", "also search the greetings and announcements that recur"},
           shard_option(),
           {"refit", "", "forget the people met so far, and search these recordings anew"},
           {"no-fit", "", "neither use nor extend the cohort of people met"}}),
      .run = with_runner<scan_archive>};
}

}  // namespace earmark::cli
