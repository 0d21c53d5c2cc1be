#include <cmath>
#include <limits>

#include "apps/cli/shard_options.hpp"
#include "apps/cli/trial_options.hpp"
#include "apps/cluster/preparation.hpp"
#include "apps/cluster/scores.hpp"
#include "apps/study/live_speech.hpp"
#include "apps/study/trial_jobs.hpp"
#include "graph/files.hpp"
#include "graph/run.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

/// A shard is done once its work is stored. The merge's exit status tells of failed inputs.
ExitStatus score_shard(Runner& runner, cluster::Shard shard, const graph::System& system,
                       lists::TrialJob trials, const lists::ScoreWriter::Options& format) {
  const Arguments& arguments = runner.arguments();
  graph::Resources resources = runner.resources();
  resources.caches_whole_segments = true;
  graph::WorkFolder* work = runner.work();
  if (arguments.choice("stage", {"run", "prepare"}) == 1) {
    if (work == nullptr) graph::fail("--stage prepare needs --work, a folder that shards share");
    const std::size_t count = cluster::prepare_share(system, trials.job.segments, shard, resources);
    runner.note(fmt::format("Shard {} prepared {} of its {}", shard.text(), work->added("segments"),
                            graph::counted(count, "segment")));
    return ExitStatus::done;
  }

  graph::OutputFile out(shard_path(arguments));
  const cluster::ScoredShare share =
      cluster::score_share(system, trials, shard, feedback_of(arguments), format, resources);
  out.write(share.file.to_bytes());
  out.commit();
  runner.note(fmt::format(
      "Shard {} scored {} of {}{}", shard.text(), graph::counted(share.scored_count, "trial"),
      graph::counted(trials.job.models.size(), "model"),
      work != nullptr ? ", and prepared " + graph::counted(work->added("segments"), "segment")
                      : ""));
  return ExitStatus::done;
}

ExitStatus score(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const auto shard = shard_of(arguments);
  if (!shard && arguments.has("stage")) graph::fail("--stage is for a --shard; give both");
  const graph::Feedback feedback = feedback_of(arguments);
  lists::ScoreWriter::Options format{
      static_cast<lists::ScoreFormat>(arguments.choice("format", {"tsv", "nist", "kaldi"})),
      feedback != graph::Feedback::off};
  format.training_condition = arguments.text("training-condition", format.training_condition);
  format.test_condition = arguments.text("test-condition", format.test_condition);
  const graph::System system = runner.system();
  study::required_column(graph::result_columns(system.pipeline, feedback), "score");

  lists::TrialJob trials =
      load_trials(runner, arguments.text("enroll"), feedback == graph::Feedback::oracle);
  if (arguments.has("shuffle")) {
    shuffle_trials(trials,
                   arguments.integer("shuffle", 0, 0, std::numeric_limits<std::int64_t>::max()));
  }
  if (!arguments.has("whole-segments"))
    study::keep_to_live_speech(trials.job.segments, runner.resources());
  if (shard) return score_shard(runner, *shard, system, std::move(trials), format);
  graph::OutputFile out(arguments.text("out", "-"));
  runner.identify(trials.job.segments);

  const graph::Results results = graph::run(system, trials.job, {feedback}, runner.resources());
  runner.clear_bar();
  const std::size_t total = trials.job.trials.size();
  if (total > 0 && results.failed_count() == total && spares_earlier_output(runner)) {
    return ExitStatus::some_inputs_failed;
  }
  study::write_scores(trials, results, format, [&](std::string_view bytes) { out.write(bytes); });
  out.commit();
  runner.note(fmt::format("Scored {} of {}",
                          graph::counted(total - results.failed_count(), "trial"),
                          graph::counted(trials.job.models.size(), "model")));
  warn_of_unfamiliar_audio(runner, study::unfamiliar_count(results), total);
  return tally_failures(runner, fmt::format("{} of {} trials have the decision 'failed'",
                                            results.failed_count(), total));
}

}  // namespace

Command score_command() {
  using Role = Option::Role;
  return {
      .name = "score",
      .summary = "Enrol models and run a trial list, with or without adaptation.",
      .example =
          "earmark score --enroll eval.trn --trials eval.ndx --audio audio \\\n"
          "    --adapt unsupervised --out scores.tsv",
      .options = with_list_options(
          {system_option(),
           {"enroll", "LIST", "each model's segments; not needed for pairs", Role::input},
           {"trials", "LIST", "the trials; a model meets its own in this order", Role::input, true},
           {"out", "FILE", "the score file (default: standard output)", Role::output},
           adapt_option(),
           {"key", "LIST", "which trials are targets, for --adapt supervised", Role::input},
           {"format", "FORMAT", "tsv (the default), nist or kaldi"},
           {"training-condition", "NAME", "the first field of NIST results (1conv4w)"},
           {"test-condition", "NAME", "the third field of NIST results (1conv4w)"},
           {"shuffle", "SEED", "shuffle each model's trials"},
           {"whole-segments", "", "keep the recorded prompts and music in segments"},
           shard_option(),
           {"stage", "STAGE",
            "of a shard: run (the default), or prepare, which goes first and only fills --work"}}),
      .run = with_runner<score>};
}

}  // namespace earmark::cli
