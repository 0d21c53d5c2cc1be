#include "apps/cli/trial_options.hpp"

#include <algorithm>

#include "nodes/lists/segment_table.hpp"

namespace earmark::cli {
namespace {

/// Without an enrolment list, each model's name stands for its audio.
void require_model_audio(const graph::Job& job) {
  const auto fault = [&](const graph::Model& model) {
    return lists::fault_of(job.segments[index(model.enrolment.front())]);
  };
  const auto has_audio = [&](const graph::Model& model) { return fault(model).empty(); };
  if (job.models.empty() || std::ranges::any_of(job.models, has_audio)) return;
  graph::fail("--enroll is needed, since no model's name in the trials is a recording ({}: {})",
              job.models.front().name, fault(job.models.front()));
}

}  // namespace

std::vector<Option> with_list_options(std::vector<Option> own) {
  own.push_back({"audio", "DIR", "where the lists' relative paths start (default: beside a list)"});
  own.push_back({"allow-commands", "", "run the commands in a Kaldi wav.scp"});
  return with_run_options(std::move(own));
}

lists::AudioAccess audio_access(const Arguments& arguments) {
  return {arguments.text("audio"), arguments.has("allow-commands")};
}

Option adapt_option() {
  return {"adapt", "MODE", "off (the default), unsupervised, or supervised, which reads the key"};
}

graph::Feedback feedback_of(const Arguments& arguments) {
  return static_cast<graph::Feedback>(
      arguments.choice("adapt", {"off", "unsupervised", "supervised"}));
}

lists::TrialJob load_trials(Runner& runner, const std::string& enrolment, bool with_answers) {
  constexpr std::size_t most_shown = 20;
  const Arguments& arguments = runner.arguments();
  lists::TrialJob loaded = lists::load_trial_job(
      {enrolment, arguments.text("trials"), arguments.text("key"), audio_access(arguments)});
  if (enrolment.empty()) require_model_audio(loaded.job);
  for (std::size_t i = 0; i < std::min(most_shown, loaded.problems.size()); ++i) {
    runner.warn(loaded.problems[i].message);
  }
  if (loaded.problems.size() > most_shown) {
    runner.warn(
        fmt::format("and {} more problems in the lists", loaded.problems.size() - most_shown));
  }

  bool any_answer = false;
  for (graph::Trial& trial : loaded.job.trials) {
    any_answer |= trial.is_target.has_value();
    if (!with_answers) trial.is_target.reset();
  }
  if (with_answers && !any_answer) {
    graph::fail("{}: no trial is marked as target or non-target; give a --key that has them",
                arguments.text("trials"));
  }
  return loaded;
}

void warn_of_unfamiliar_audio(Runner& runner, std::size_t unfamiliar, std::size_t total) {
  // Some trials of any corpus are unusual.
  if (unfamiliar * 10 <= total) return;
  runner.warn(fmt::format(
      "{} of {} trials have audio unlike what the system was fitted to. There a match needs a "
      "higher score, the rest are 'unsure', and no model adapts. Fit the system to other "
      "recordings of this kind: earmark calibrate --unlabelled PATH... --out SYSTEM",
      unfamiliar, total));
}

bool spares_earlier_output(Runner& runner) {
  const std::string path = runner.arguments().text("out", "-");
  std::error_code absent;
  if (path == "-" || !std::filesystem::is_regular_file(path, absent) ||
      std::filesystem::is_empty(path, absent)) {
    return false;
  }
  runner.warn(fmt::format("Everything failed, so {} is left as it was", path));
  return true;
}

ExitStatus tally_failures(Runner& runner, std::string_view consequence) {
  if (runner.failure_count() == 0) return ExitStatus::done;
  runner.warn(
      fmt::format("{} failed; {}", graph::counted(runner.failure_count(), "input"), consequence));
  return ExitStatus::some_inputs_failed;
}

}  // namespace earmark::cli
