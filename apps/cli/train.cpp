#include "apps/cli/trial_options.hpp"
#include "graph/files.hpp"
#include "graph/training.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

ExitStatus train(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const graph::Pipeline pipeline = load_pipeline(arguments.text("pipeline"), arguments.all("set"));
  auto segments = lists::load_recordings(arguments.text("list"), audio_access(arguments));
  graph::OutputFile out(arguments.text("out"));
  runner.identify(segments);

  graph::System system = graph::train(pipeline, segments, runner.resources());
  system.credit = arguments.text("credit");
  out.write(graph::system_to_bytes(system));
  out.commit();
  runner.note(fmt::format("Trained {} on {}; 'earmark calibrate' sets its thresholds",
                          arguments.text("out"), graph::counted(segments.size(), "recording")));
  return tally_failures(runner, "the system was trained on the rest");
}

}  // namespace

Command train_command() {
  using Role = Option::Role;
  return {.name = "train",
          .summary = "Fit a pipeline's nodes to background speech, and write a system.",
          .example = "earmark train --pipeline afrl2006 --list background.tsv --out afrl.system",
          .options = with_list_options(
              {{"pipeline", "NAME|FILE", "a built-in pipeline or a file", Role::input, true},
               {"list", "LIST", "recordings: path, speaker, gender, line", Role::input, true},
               {"out", "SYSTEM", "the system file to write", Role::output, true},
               {"credit", "TEXT", "whose recordings these are, to keep in the system"}}),
          .run = with_runner<train>};
}

}  // namespace earmark::cli
