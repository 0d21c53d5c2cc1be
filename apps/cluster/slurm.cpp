#include "apps/cluster/slurm.hpp"

#include <unistd.h>

#include <algorithm>

#include "graph/error.hpp"
#include "nodes/audio/process.hpp"

namespace earmark::cluster {
namespace {

std::string with_replaced(std::string_view text, char letter, std::string_view replacement) {
  std::string result;
  for (const char& found : text)
    result += found == letter ? replacement : std::string_view(&found, 1);
  return result;
}

bool needs_no_quotes(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == task_mark ||
         std::string_view("_-+=.,:/").find(letter) != std::string_view::npos;
}

std::string shell_word(const std::string& word) {
  if (!word.empty() && std::ranges::all_of(word, needs_no_quotes)) return word;
  // The task's number may be a variable, so it stands outside the quotes.
  return "'" +
         with_replaced(with_replaced(word, '\'', "'\\''"), task_mark,
                       std::string{'\'', task_mark, '\''}) +
         "'";
}

std::string send_to_sbatch(const std::vector<std::string>& words, const std::string& script) {
  const audio::Descriptor input = audio::Blob(script).share();
  lseek(input.get(), 0, SEEK_SET);
  audio::Process sbatch(words, input);
  std::string reply(4096, '\0');
  reply.resize(sbatch.read(reply));
  if (!sbatch.wait()) graph::fail("sbatch refused the job: {}", sbatch.complaint());
  // The reply is "id" or "id;cluster".
  std::string id = reply.substr(0, reply.find_first_not_of("0123456789"));
  if (id.empty()) graph::fail("sbatch gave no job id, but '{}'", reply);
  return id;
}

}  // namespace

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return graph::join(quoted, " ");
}

std::string Stage::command_for(std::string_view task) const {
  return with_replaced(command, task_mark, task);
}

std::vector<std::string> submit_stages(const std::vector<Stage>& stages,
                                       const std::filesystem::path& log_folder,
                                       const std::vector<std::string>& options) {
  const std::string logs = with_replaced(absolute(log_folder).string(), '%', "%%");
  if (logs.find('\\') != std::string::npos) {
    graph::fail("Slurm cannot write logs below a path with a backslash; choose another --work");
  }
  std::vector<std::string> ids;
  try {
    for (const Stage& stage : stages) {
      std::vector<std::string> words{"sbatch",
                                     "--parsable",
                                     "--requeue",
                                     "--open-mode=append",
                                     "--job-name=earmark-" + stage.name,
                                     fmt::format("--output={}/{}-%A-%a.log", logs, stage.name)};
      words.insert(words.end(), options.begin(), options.end());
      // These come last, since the last of an option counts and a user's are for the first stage.
      words.push_back(fmt::format("--array=1-{}", stage.task_count));
      if (!ids.empty()) {
        words.insert(words.end(),
                     {"--dependency=afterok:" + ids.back(), "--kill-on-invalid-dep=yes"});
      }
      ids.push_back(
          send_to_sbatch(words, fmt::format("#!/bin/sh\ncd {} || exit 2\nexec {}\n",
                                            shell_word(std::filesystem::current_path()),
                                            stage.command_for("\"$SLURM_ARRAY_TASK_ID\""))));
    }
  } catch (const std::runtime_error&) {
    if (ids.empty()) throw;
    ids.insert(ids.begin(), "scancel");
    audio::Process(ids, audio::memory_file()).wait();
    throw;
  }
  return ids;
}

}  // namespace earmark::cluster
