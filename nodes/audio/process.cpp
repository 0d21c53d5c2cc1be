#include "nodes/audio/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>

namespace earmark::audio {

Process::Process(const std::vector<std::string>& arguments, const Descriptor& input) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  output_ = Descriptor(ends[0]);
  const Descriptor write_end(ends[1]);

  std::vector<char*> pointers(arguments.size() + 1);
  std::transform(arguments.begin(), arguments.end(), pointers.begin(),
                 [](const std::string& argument) { return const_cast<char*>(argument.c_str()); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, write_end.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.get(), STDERR_FILENO);
  const int error = posix_spawnp(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + arguments[0]);
}

Process::~Process() {
  if (id_ != 0) kill(id_, SIGKILL);
  wait();
}

std::size_t Process::read(std::span<char> out) { return read_fully(stream_of(output_.get()), out); }

std::string Process::read_all() {
  std::string text;
  std::array<char, 4096> block;
  while (const std::size_t count = read(block)) text.append(block.data(), count);
  return text;
}

bool Process::wait() {
  if (id_ != 0) TEMP_FAILURE_RETRY(waitpid(id_, &status_, 0));
  id_ = 0;
  return status_ == 0;
}

std::string Process::complaint(std::initializer_list<std::string_view> marks) const {
  std::string text(1 << 16, '\0');
  text.resize(std::max<ssize_t>(pread(errors_.get(), text.data(), text.size(), 0), 0));
  std::size_t found = std::string::npos;
  for (const std::string_view mark : marks) found = std::min(found, text.find(mark));
  if (found == std::string::npos) return "";
  const std::size_t start = text.rfind('\n', found) + 1;
  return text.substr(start, std::min<std::size_t>(text.find('\n', start) - start, 300));
}

SharedBlob output_of(const std::string& command) {
  Process shell({"/bin/sh", "-c", command}, memory_file());
  SharedBlob output = Blob::spool([&](std::span<char> out) { return shell.read(out); });
  if (!shell.wait()) {
    const std::string complaint = shell.complaint();
    throw std::runtime_error("the command failed" + (complaint.empty() ? "" : ": " + complaint));
  }
  return output;
}

}  // namespace earmark::audio
