#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace earmark::cluster {

/// Words as one command for a POSIX shell, which then expands nothing in them.
std::string shell_command(const std::vector<std::string>& words);

/// Commands that may run at once, after those of the stage before have all succeeded.
struct Stage {
  std::string name;
  std::size_t task_count = 1;
  std::string command;  ///< For a shell, with `task_mark` wherever the task's number goes.

  std::string command_for(std::string_view task) const;
};

/// No argument can hold it.
inline constexpr char task_mark = '\0';

/// Sends each stage as job arrays, as few as the cluster allows, that wait for the stage before.
/// Returns each stage's ids, joined by commas. If a job is refused, the earlier ones are cancelled.
/// `options` go to sbatch after earmark's own; of an `--array`, only the throttle counts.
std::vector<std::string> submit_stages(const std::vector<Stage>& stages,
                                       const std::filesystem::path& log_folder,
                                       const std::vector<std::string>& options);

}  // namespace earmark::cluster
