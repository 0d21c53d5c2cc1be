#include <utility>

#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/speakers/records.hpp"
#include "apps/search/speakers/verifier.hpp"
#include "graph/files.hpp"

namespace earmark::cli {
namespace {

using scoring::Verdict;

std::vector<speakers::Field> verify_fields(const std::string& name,
                                           const speakers::Verification& result) {
  const Verdict decision = result.trial.decision;
  using speakers::Field;
  const speakers::Origin& origin = result.sample.origin;
  const bool failed = decision == Verdict::failed;
  return {name,
          origin.path,
          audio::side_name(origin.side),
          failed ? Field() : result.trial.score,
          std::string(name_of(decision)),
          failed ? Field() : result.trial.chance,
          failed ? Field() : speakers::seconds_field(result.sample.speech_s),
          result.trial.weight,
          result.update ? Field(*result.update) : Field()};
}

ExitStatus verify(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const std::string& name = arguments.positional[0];
  const speakers::VerifyOptions options{
      arguments.has("adapt") ? graph::Feedback::gated : graph::Feedback::off,
      rate_option(arguments)};
  speakers::Database database(database_path(arguments));
  speakers::Verifier verifier(database, system_for(database, arguments), name, options,
                              runner.resources());
  std::vector<std::string> columns{"speaker",  "path",   "side",    "score",
                                   "decision", "chance", "speech_s"};
  if (arguments.has("adapt")) columns.insert(columns.end(), {"weight", "update"});
  const speakers::RecordFormat format(columns, arguments.has("json"));

  graph::OutputFile out("-");
  std::string header = format.header();
  bool all_match = true;
  bool all_familiar = true;
  verifier.verify(excerpts_after_name(runner),
                  [&](std::span<const speakers::Verification> results) {
                    std::string lines = std::exchange(header, "");
                    for (const speakers::Verification& result : results) {
                      lines += format.line(verify_fields(name, result));
                      all_match &= result.trial.decision == Verdict::match;
                      all_familiar &= result.trial.is_familiar;
                    }
                    runner.clear_bar();
                    out.write(lines);
                  });
  if (!all_familiar) {
    runner.note(
        "This audio is unlike what the system was fitted to, so a match needs a higher score and "
        "no model adapts. To fit it, scan an archive of such recordings, or run 'earmark calibrate "
        "--unlabelled PATH... --out SYSTEM' and then 'earmark speakers use SYSTEM'");
  }
  const ExitStatus status = tally_failures(runner, "their decision is 'failed'");
  return status == ExitStatus::done && !all_match ? ExitStatus::no_match : status;
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary =
              "Say whether each recording is of an enrolled speaker.\n"
              "The exit status is 0 only when all of them match.",
          .positional = "NAME PATH...",
          .min_positional = 2,
          .example = "earmark verify alice call.wav:A --json",
          .options = with_database_options(with_span_options(
              {{"adapt", "", "let the model learn from the recordings that match well"},
               {"false-alarm-rate", "P",
                "the share of strangers that may match (default: the system's)"},
               {"json", "", "print a JSON object for each recording, not TSV"}})),
          .run = with_runner<verify>};
}

}  // namespace earmark::cli
