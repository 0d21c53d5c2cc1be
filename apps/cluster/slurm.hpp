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

/// Sends each stage as a job array that waits for the one before, and returns the jobs' ids. If one
/// is refused, the earlier ones are cancelled. `options` go to sbatch after earmark's own.
std::vector<std::string> submit_stages(const std::vector<Stage>& stages,
                                       const std::filesystem::path& log_folder,
                                       const std::vector<std::string>& options);

}  // namespace earmark::cluster
