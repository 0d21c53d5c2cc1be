#include <utility>

#include "apps/cli/speaker_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/search/speakers/records.hpp"
#include "apps/search/speakers/verifier.hpp"
#include "graph/files.hpp"

namespace earmark::cli {
namespace {

using scoring::Verdict;

Verdict decision_at(const speakers::Comparison& comparison, std::optional<double> rate) {
  if (!rate || comparison.decision == Verdict::failed) return comparison.decision;
  if (comparison.chance <= *rate) return Verdict::match;
  return comparison.is_familiar ? Verdict::no_match : Verdict::unsure;
}

std::vector<speakers::Field> verify_fields(const std::string& name,
                                           const speakers::Verification& result, Verdict decision) {
  using speakers::Field;
  const speakers::Origin& origin = result.sample.origin;
  const bool failed = decision == Verdict::failed;
  return {name,
          origin.path,
          audio::side_name(origin.side),
          failed ? Field() : result.comparison.score,
          std::string(name_of(decision)),
          failed ? Field() : result.comparison.chance,
          failed ? Field() : speakers::seconds_field(result.sample.speech_s),
          result.comparison.weight,
          result.update ? Field(*result.update) : Field()};
}

ExitStatus verify(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const std::string& name = arguments.positional[0];
  std::optional<double> rate;
  if (arguments.has("false-alarm-rate")) rate = arguments.number("false-alarm-rate", 0, 1e-9, 1);
  speakers::Database database(database_path(arguments));
  speakers::Verifier verifier(
      database, system_for(database, arguments), name,
      arguments.has("adapt") ? graph::Feedback::gated : graph::Feedback::off, runner);
  std::vector<std::string> columns{"speaker",  "path",   "side",    "score",
                                   "decision", "chance", "speech_s"};
  if (arguments.has("adapt")) columns.insert(columns.end(), {"weight", "update"});
  const speakers::RecordFormat format(columns, arguments.has("json"));

  graph::OutputFile out("-");
  std::string header = format.header();
  bool all_match = true;
  bool all_familiar = true;
  const auto report = [&](const speakers::Verifier::Heard& group) {
    std::string lines = std::exchange(header, "");
    for (const speakers::Verification& result : verifier.verify(group)) {
      const speakers::Sample& sample = result.sample;
      for (const std::string& remark : sample.remarks)
        runner.note(graph::about(sample.origin.path, remark));
      if (!sample.failure.empty()) runner.failure(sample.origin.path, sample.failure);
      const Verdict decision = decision_at(result.comparison, rate);
      lines += format.line(verify_fields(name, result, decision));
      all_match &= decision == Verdict::match;
      all_familiar &= result.comparison.is_familiar;
    }
    runner.clear_bar();
    out.write(lines);
  };
  walk_excerpts(runner, {arguments.positional.begin() + 1, arguments.positional.end()},
                [&](std::span<const speakers::Excerpt> group) -> graph::Delivery {
                  return [&report, heard = verifier.hear(group)] { report(heard); };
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
