#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace earmark::graph {

/// A whole file or pipe; one of more than `limit_bytes` is refused.
std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes);

/// Opens a file without a name in `folder`, or in the temporary folder if that is empty. Gives -1
/// and sets errno when it cannot.
int open_temporary_file(const std::filesystem::path& folder = {});

/// Overwrites the start of a file with zeros, in place, and returns whether it could.
enum class Sync { now, later };
bool zero_file(const std::filesystem::path& path, std::size_t most_bytes, Sync sync);

/// A file that appears whole at commit(), or not at all. "-" is standard output; that, devices
/// and pipes are written directly. Opening fails at once when the place cannot be written.
class OutputFile {
 public:
  /// A file that is replaced keeps its mode, unless it is to be its owner's alone.
  enum class Access { usual, owner_only };

  explicit OutputFile(std::filesystem::path path, Access access = Access::usual);
  /// A new file is no more open than `source`, from which its contents come.
  OutputFile(std::filesystem::path path, const std::filesystem::path& source);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void commit();

 private:
  void create(std::filesystem::perms if_new, std::filesystem::perms at_most);
  [[noreturn]] void fail_to_write() const;

  std::filesystem::path path_;
  bool direct_ = false;
  std::string temporary_;  ///< Empty while the file has no name.
  int descriptor_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view bytes,
                OutputFile::Access access = OutputFile::Access::usual);

}  // namespace earmark::graph
