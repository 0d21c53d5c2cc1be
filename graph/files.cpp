#include "graph/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>
#include <utility>

#include "graph/error.hpp"

namespace earmark::graph {
namespace {

using std::filesystem::perms;

std::string hidden_name_beside(const std::filesystem::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format(".earmark-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  if (std::filesystem::is_directory(path)) fail("{}: is a folder, not a file", path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("{}: {}", path.string(), std::strerror(errno));
  const std::size_t stated = std::filesystem::is_regular_file(path) ? file_size(path) : 0;
  std::string content;
  for (std::size_t step = stated + 1; file; step = 1 << 16) {
    const std::size_t filled = content.size();
    if (std::max(stated, filled) > limit_bytes) break;
    content.resize(filled + step);
    file.read(content.data() + filled, static_cast<std::streamsize>(step));
    content.resize(filled + file.gcount());
  }
  if (file.bad()) fail("{}: {}", path.string(), std::strerror(errno));
  if (std::max(stated, content.size()) > limit_bytes) {
    fail("{}: is larger than the limit of {} bytes", path.string(), limit_bytes);
  }
  return content;
}

int open_temporary_file(const std::filesystem::path& folder) {
  std::string name =
      (folder.empty() ? std::filesystem::temp_directory_path() : folder) / ".earmark-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor >= 0) unlink(name.c_str());
  return descriptor;
}

bool zero_file(const std::filesystem::path& path, std::size_t most_bytes, Sync sync) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
  if (descriptor < 0) return false;
  static const std::array<char, 1 << 16> zeros{};
  const std::size_t size = std::min<std::size_t>(most_bytes, lseek(descriptor, 0, SEEK_END));
  std::size_t done = 0;
  while (done < size) {
    const ssize_t written =
        pwrite(descriptor, zeros.data(), std::min(size - done, zeros.size()), done);
    if (written <= 0) break;
    done += written;
  }
  const bool is_done = done == size && (sync == Sync::later || fdatasync(descriptor) == 0);
  close(descriptor);
  return is_done;
}

OutputFile::OutputFile(std::filesystem::path path, Access access) : path_(std::move(path)) {
  create(perms{0666}, access == Access::owner_only ? perms{0600} : perms::all);
}

OutputFile::OutputFile(std::filesystem::path path, const std::filesystem::path& source)
    : path_(std::move(path)) {
  create((status(source).permissions() | perms{0600}) & perms{0666}, perms::all);
}

void OutputFile::create(perms if_new, perms at_most) {
  direct_ = path_ == "-" || (exists(path_) && !is_regular_file(path_));
  if (direct_) {
    descriptor_ = path_ == "-" ? dup(STDOUT_FILENO) : open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    path_ = weakly_canonical(absolute(path_));
    const bool replaces = exists(path_);
    const auto mode =
        static_cast<mode_t>((replaces ? status(path_).permissions() : if_new) & at_most);
    // A nameless file leaves nothing behind when the process is killed. NFS has none.
    descriptor_ = open(path_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor_ < 0) {
      temporary_ = hidden_name_beside(path_);
      descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
    if (replaces && descriptor_ >= 0) fchmod(descriptor_, mode);  // Past the umask.
  }
  if (descriptor_ < 0) fail_to_write();
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (direct_) return;
  if (temporary_.empty()) {
    temporary_ = hidden_name_beside(path_);
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      fail_to_write();
    }
  }
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to_write();
  if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail_to_write();
  temporary_.clear();
}

void OutputFile::fail_to_write() const {
  fail<RunFault>("cannot write {}: {}", path_.string(), std::strerror(errno));
}

void write_file(const std::filesystem::path& path, std::string_view bytes,
                OutputFile::Access access) {
  OutputFile file(path, access);
  file.write(bytes);
  file.commit();
}

}  // namespace earmark::graph
