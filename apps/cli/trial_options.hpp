#pragma once

#include "apps/cli/runner.hpp"
#include "graph/results.hpp"
#include "nodes/lists/jobs.hpp"

// What the commands that read lists share.
namespace earmark::cli {

/// `own`, then --audio, --allow-commands and the run options.
std::vector<Option> with_list_options(std::vector<Option> own);

lists::AudioAccess audio_access(const Arguments& arguments);

Option adapt_option();
graph::Feedback feedback_of(const Arguments& arguments);

/// Reads --trials and --key with this enrolment list, and says what is wrong with them before any
/// audio is read. Trials keep their answers only if `with_answers`, and then some must have one.
lists::TrialJob load_trials(Runner& runner, const std::string& enrolment, bool with_answers);

/// Says so when many of the trials have audio that the system was not fitted to.
void warn_of_unfamiliar_audio(Runner& runner, std::size_t unfamiliar, std::size_t total);

/// Says how many inputs failed, if any did.
ExitStatus tally_failures(Runner& runner, std::string_view consequence);

/// For when every input has failed: whether --out holds earlier results, which are then kept.
bool spares_earlier_output(Runner& runner);

}  // namespace earmark::cli
