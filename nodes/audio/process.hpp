#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "nodes/audio/blob.hpp"

namespace earmark::audio {

/// Another program, whose standard output is read. It is killed if it is not waited for.
class Process {
 public:
  /// `input` becomes its standard input. Throws std::system_error when it cannot start.
  Process(const std::vector<std::string>& arguments, const Descriptor& input);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Short only at the end.
  std::size_t read(std::span<char> out);
  std::string read_all();
  /// Waits for its end; true if it succeeded.
  bool wait();
  /// The first line it wrote to standard error that holds one of `marks`.
  std::string complaint(std::initializer_list<std::string_view> marks = {""}) const;

 private:
  pid_t id_ = 0;
  Descriptor output_;
  Descriptor errors_ = memory_file();
  int status_ = 0;
};

/// What a shell command writes. It is an error for the command to fail.
SharedBlob output_of(const std::string& command);

}  // namespace earmark::audio
