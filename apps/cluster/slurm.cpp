#include "apps/cluster/slurm.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <system_error>

#include "graph/error.hpp"
#include "nodes/audio/process.hpp"
#include "nodes/lists/fields.hpp"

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

struct Job {
  std::string id;
  std::string cluster;  ///< Empty unless sbatch named one.
};

Job send_to_sbatch(const std::vector<std::string>& words, const std::string& script) {
  const audio::Descriptor input = audio::Blob(script).share();
  lseek(input.get(), 0, SEEK_SET);
  audio::Process sbatch(words, input);
  const std::string reply = sbatch.read_all();
  if (!sbatch.wait()) graph::fail("sbatch refused the job: {}", sbatch.complaint());
  // The answer is the last line of the form "id" or "id;cluster". A site's banner may come first.
  std::optional<Job> job;
  for (const std::string_view line : lists::pieces_of(reply, "\r\n")) {
    const std::string_view id = line.substr(0, line.find(';'));
    if (id.empty() || id.find_first_not_of("0123456789") != std::string_view::npos) continue;
    job = {std::string(id), std::string(line.substr(std::min(id.size() + 1, line.size())))};
  }
  if (!job) graph::fail("sbatch gave no job id, but '{:.300}'", reply);
  return *job;
}

/// The value of the last of sbatch's options with this name, in any of its spellings.
std::string option_value(const std::vector<std::string>& options, const std::string& name,
                         const std::string& short_name) {
  std::string value;
  for (std::size_t i = 0; i < options.size(); ++i) {
    const std::string& word = options[i];
    if (word == name || word == short_name) {
      if (i + 1 < options.size()) value = options[++i];
    } else if (word.starts_with(name + "=")) {
      value = word.substr(name.size() + 1);
    } else if (word.starts_with(short_name)) {
      value = word.substr(short_name.size());
    }
  }
  return value;
}

/// The most tasks in an array whose indices start at 1; 0 where there are no arrays.
std::size_t most_array_tasks(const std::string& clusters) {
  std::vector<std::string> words{"scontrol", "show", "config"};
  if (!clusters.empty()) words.push_back("--clusters=" + clusters.substr(0, clusters.find(',')));
  std::string config;
  try {
    config = audio::Process(words, audio::memory_file()).read_all();
  } catch (const std::system_error&) {
    // Some sites give their users no scontrol.
  }
  const auto setting = [&](std::string_view name, std::size_t usual) {
    const std::size_t at = config.find_first_of("0123456789", config.find(name));
    return at == std::string::npos ? usual : std::strtoul(&config[at], nullptr, 10);
  };
  // The largest index is one less than MaxArraySize, which is 1001 unless a site changes it.
  const std::size_t size = std::max<std::size_t>(setting("MaxArraySize", 1001), 1);
  return std::min(size - 1, setting("max_array_tasks", size));
}

/// Sends jobs to one cluster, and remembers them.
class Submission {
 public:
  Submission(std::string logs, const std::vector<std::string>& options)
      : logs_(std::move(logs)),
        options_(options),
        most_tasks_(most_array_tasks(option_value(options, "--clusters", "-M"))) {
    const std::string array = option_value(options, "--array", "-a");
    throttle_ = array.substr(std::min(array.find('%'), array.size()));
  }

  /// Returns the ids of the stage's arrays.
  std::vector<std::string> send(const Stage& stage, const std::vector<std::string>& after) {
    std::vector<std::string> ids;
    const std::size_t step = std::max<std::size_t>(most_tasks_, 1);
    for (std::size_t sent = 0; sent < stage.task_count; sent += step) {
      // A throttle holds within one array, so those of a stage then take turns.
      const bool takes_turn = !throttle_.empty() && !ids.empty();
      ids.push_back(send_array(stage, sent, std::min(step, stage.task_count - sent),
                               takes_turn ? std::vector{ids.back()} : after));
    }
    return ids;
  }

  void cancel() const {
    if (ids_.empty()) return;
    std::vector<std::string> words{"scancel"};
    if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
    words.insert(words.end(), ids_.begin(), ids_.end());
    audio::Process(words, audio::memory_file()).wait();
  }

 private:
  std::string send_array(const Stage& stage, std::size_t tasks_before, std::size_t count,
                         const std::vector<std::string>& after) {
    std::vector<std::string> words{"sbatch",
                                   "--parsable",
                                   "--requeue",
                                   "--open-mode=append",
                                   "--job-name=earmark-" + stage.name,
                                   fmt::format("--output={}/{}-%A-%a.log", logs_, stage.name)};
    words.insert(words.end(), options_.begin(), options_.end());
    // These come last, since the last of an option counts and a user's are for the first stage.
    if (most_tasks_ > 0) words.push_back(fmt::format("--array=1-{}{}", count, throttle_));
    if (!after.empty()) {
      words.insert(words.end(), {"--dependency=afterok:" + graph::join(after, ":"),
                                 "--kill-on-invalid-dep=yes"});
    }
    // A job can only wait for one on its own cluster.
    if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
    const std::string task = most_tasks_ > 0
                                 ? fmt::format("$((SLURM_ARRAY_TASK_ID + {}))", tasks_before)
                                 : std::to_string(tasks_before + 1);
    const Job job = send_to_sbatch(
        words, fmt::format("#!/bin/sh\ncd {} || exit 2\nexec {}\n",
                           shell_word(std::filesystem::current_path()), stage.command_for(task)));
    cluster_ = job.cluster;
    return ids_.emplace_back(job.id);
  }

  std::string logs_;
  std::vector<std::string> options_;
  std::size_t most_tasks_;
  std::string throttle_;  ///< Such as "%4", or empty.
  std::string cluster_;
  std::vector<std::string> ids_;
};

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
  Submission submission(logs, options);
  std::vector<std::string> ids;
  try {
    std::vector<std::string> arrays;
    for (const Stage& stage : stages) {
      arrays = submission.send(stage, arrays);
      ids.push_back(graph::join(arrays, ","));
    }
  } catch (const std::runtime_error&) {
    submission.cancel();
    throw;
  }
  return ids;
}

}  // namespace earmark::cluster
