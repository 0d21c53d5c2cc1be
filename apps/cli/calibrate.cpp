#include <algorithm>

#include "apps/cli/trial_options.hpp"
#include "apps/search/scan/voice_sample.hpp"
#include "apps/study/trial_jobs.hpp"
#include "graph/files.hpp"
#include "graph/training.hpp"

namespace earmark::cli {
namespace {

/// The trials once for each enrolment list, so that one calibration covers several conditions.
graph::Job development_job(Runner& runner) {
  std::vector<std::string> lists = runner.arguments().all("enroll");
  if (lists.empty()) lists.emplace_back();
  std::vector<graph::Job> jobs;
  for (const std::string& list : lists) {
    graph::Job job = load_trials(runner, list, true).job;
    runner.identify(job.segments);
    jobs.push_back(std::move(job));
  }
  return study::pooled(std::move(jobs));
}

void warn_of_few_trials(Runner& runner, const graph::Job& job) {
  constexpr std::size_t ample_targets = 100;
  constexpr std::size_t ample_non_targets = 1000;
  const auto count = [&](std::optional<bool> answer) -> std::size_t {
    return std::ranges::count(job.trials, answer, &graph::Trial::is_target);
  };
  if (count(true) >= ample_targets && count(false) >= ample_non_targets) return;
  runner.warn(fmt::format("With {} and {}, the thresholds will be rough; give at least {} and {}",
                          graph::counted(count(true), "target"),
                          graph::counted(count(false), "non-target"), ample_targets,
                          ample_non_targets));
}

graph::System calibrate_on_trials(Runner& runner, graph::System system) {
  const Arguments& arguments = runner.arguments();
  if (!arguments.positional.empty()) {
    graph::fail("unexpected '{}'; recordings without labels go with --unlabelled",
                arguments.positional.front());
  }
  if (!arguments.has("trials")) graph::fail("give --trials and its lists, or --unlabelled PATH...");
  const graph::Job job = development_job(runner);
  system = graph::calibrate(std::move(system), job, runner.resources());
  runner.note(fmt::format("Calibrated on {} trials", job.trials.size()));
  warn_of_few_trials(runner, job);
  return system;
}

graph::System calibrate_unlabelled(Runner& runner, const graph::System& system) {
  const Arguments& arguments = runner.arguments();
  if (arguments.has("trials") || arguments.has("enroll") || arguments.has("key")) {
    graph::fail("--unlabelled takes recordings, not lists; calibrate on each in turn");
  }
  if (arguments.positional.empty()) graph::fail("--unlabelled needs files, folders or archives");
  return scan::fit_unlabelled(system, arguments.positional, runner.resources());
}

bool is_owners_alone(const std::filesystem::path& path) {
  using std::filesystem::perms;
  return is_regular_file(path) &&
         (status(path).permissions() & (perms::group_read | perms::others_read)) == perms::none;
}

ExitStatus calibrate(Runner& runner) {
  const Arguments& arguments = runner.arguments();
  const graph::System system = runner.system();
  const bool unlabelled = arguments.has("unlabelled");
  // An unlabelled fit puts the user's own voices in the cohort, and they stay there.
  const bool is_private = unlabelled || is_owners_alone(arguments.text("system"));
  graph::OutputFile out(arguments.text("out"), is_private ? graph::OutputFile::Access::owner_only
                                                          : graph::OutputFile::Access::usual);
  out.write(system_to_bytes(unlabelled ? calibrate_unlabelled(runner, system)
                                       : calibrate_on_trials(runner, system)));
  out.commit();
  return tally_failures(runner, "the system was calibrated on the rest");
}

}  // namespace

Command calibrate_command() {
  using Role = Option::Role;
  return {
      .name = "calibrate",
      .summary =
          "Set a system's thresholds from development trials, or fit it to your own audio.\n"
          "With --unlabelled, the PATHs are files, folders or archives of at least 12 recordings\n"
          "and 4 voices. They need no labels.",
      .positional = "[PATH...]",
      .example =
          "earmark calibrate --unlabelled calls/ --out mine.system\n  "
          "earmark calibrate --system afrl.system --enroll dev.trn --trials dev.ndx \\\n"
          "    --key dev.key --audio audio --out calibrated.system",
      .options = with_list_options(
          {system_option(),
           {"enroll", "LIST", "each model's segments; may be repeated, to pool conditions",
            Role::input, false, true},
           {"trials", "LIST", "the development trials", Role::input},
           {"key", "LIST", "which trials are targets", Role::input},
           {"unlabelled", "", "normalise scores against the people in the PATHs"},
           {"out", "SYSTEM", "the system file to write", Role::output, true}}),
      .run = with_runner<calibrate>};
}

}  // namespace earmark::cli
