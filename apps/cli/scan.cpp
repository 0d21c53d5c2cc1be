#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "apps/cli/allocation.hpp"
#include "apps/cli/shard_options.hpp"
#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/scan/report.hpp"
#include "apps/search/scan/scanner.hpp"
#include "apps/search/scan/watcher.hpp"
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

void search_again(speakers::Database& database) {
  speakers::Transaction transaction(database, speakers::Transaction::Mode::write);
  for (speakers::Speaker& speaker : database.speakers()) database.renew_search(speaker);
  transaction.commit();
}

/// Where the hits and the report go. Files appear whole, at each save().
class ScanOutputs {
 public:
  ScanOutputs(Runner& runner, bool follows)
      : out_path_(runner.arguments().text("out", "-")),
        report_path_(runner.arguments().text("report")),
        database_(database_path(runner.arguments())),
        out_(out_path_, database_),
        rewrites_(
            follows && out_path_ != "-" &&
            (!std::filesystem::exists(out_path_) || std::filesystem::is_regular_file(out_path_))),
        findings_(
            hit_format(runner.arguments()),
            follows                ? Keep::latest
            : report_path_.empty() ? Keep::nothing
                                   : Keep::hits_and_failures,
            [this, &runner](std::string_view lines) {
              runner.clear_bar();
              if (!rewrites_) out_.write(lines);
            },
            runner) {}

  scan::Findings& findings() { return findings_; }

  void save() {
    rewrites_ ? replace(out_path_, findings_.text()) : out_.commit();
    if (report_path_.empty()) return;
    const auto folder = std::filesystem::absolute(report_path_).lexically_normal().parent_path();
    replace(report_path_, report_page(findings_.results(), findings_.tally(), folder));
  }

  /// Whether it is one of these files, which a scan that follows their folder must not chase.
  bool owns(const std::string& path) const {
    std::error_code absent;
    return std::filesystem::equivalent(path, out_path_, absent) ||
           std::filesystem::equivalent(path, report_path_, absent);
  }

 private:
  using Keep = scan::Findings::Keep;

  void replace(const std::string& path, std::string_view bytes) const {
    graph::OutputFile file(path, database_);
    file.write(bytes);
    file.commit();
  }

  std::string out_path_;
  std::string report_path_;
  std::filesystem::path database_;  ///< New files are as private as it is.
  graph::OutputFile out_;
  bool rewrites_;
  scan::Findings findings_;
};

void follow(Runner& runner, speakers::Database& database, scan::Scanner& scanner,
            ScanOutputs& outputs) {
  using namespace std::chrono_literals;
  using Clock = scan::Watcher::Clock;
  const std::vector<std::string>& paths = runner.arguments().positional;
  const std::chrono::duration<double> settle(runner.arguments().number("settle", 3, 0, 86400));
  scan::Watcher watcher(paths, settle, [&](const std::string& path) {
    return outputs.owns(path) || scanner.owns(path);
  });
  on_interrupt(stop_following);
  outputs.save();
  runner.note("Following " + graph::join(paths) + "; Ctrl-C stops");
  // Changes when another process writes to the database, or a file goes.
  std::pair<std::optional<int>, std::size_t> saved_state;
  for (std::int64_t edition = database.edition(); !is_interrupted;) {
    const std::int64_t latest = database.edition();
    if (std::exchange(edition, latest) != latest) watcher.forget_taken();
    const Clock::time_point start = Clock::now();
    const bool any_due = watcher.poll(start);
    // Looking takes at most a tenth of the time, however many files there are.
    const Clock::time_point next =
        start + std::max<Clock::duration>(250ms, 10 * (Clock::now() - start));
    if (any_due) {
      scanner.run(paths, outputs.findings(),
                  [&](const std::string& path) { return watcher.take(path); });
    }
    const std::pair state{database.value<int>("PRAGMA data_version"), watcher.file_count()};
    if (std::exchange(saved_state, state) != state || any_due) {
      outputs.findings().refresh(database);
      outputs.save();
      for (const scan::FileResult& result : outputs.findings().results()) {
        if (!result.failure.empty()) watcher.retry(result.path, Clock::now());
      }
    }
    while (Clock::now() < next && !is_interrupted) std::this_thread::sleep_for(50ms);
  }
}

ExitStatus scan_archive(Runner& runner) {
  return_large_blocks();
  const Arguments& arguments = runner.arguments();
  if (const auto shard = shard_of(arguments)) {
    return scan_shard(runner, *shard, [&](speakers::Database& snapshot) {
      if (arguments.has("again")) search_again(snapshot);
      return scan::Scanner(snapshot, system_for(snapshot, arguments), scan_options(arguments),
                           runner.resources());
    });
  }
  speakers::Database database(database_path(arguments));
  scan::Scanner scanner(database, system_for(database, arguments), scan_options(arguments),
                        runner.resources());
  // Fails now, and not after hours, if the report cannot be written.
  if (arguments.has("report")) graph::OutputFile{arguments.text("report")};
  ScanOutputs outputs(runner, arguments.has("follow"));
  if (arguments.has("again")) search_again(database);
  if (arguments.has("follow")) {
    follow(runner, database, scanner, outputs);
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
