#include "nodes/audio/blob.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "graph/files.hpp"
#include "nodes/audio/limits.hpp"

namespace earmark::audio {
namespace {

constexpr std::size_t spool_memory_bytes = 4 << 20;

[[noreturn]] void throw_errno(std::string_view doing = "") {
  throw std::runtime_error(fmt::format("{}{}", doing, std::strerror(errno)));
}

[[noreturn]] void throw_changed() {
  throw std::runtime_error("changed while it was being read; try again once it is complete");
}

struct stat status_of(const Descriptor& file) {
  struct stat status {};
  if (fstat(file.get(), &status) != 0) throw_errno();
  return status;
}

void write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_errno("cannot write a temporary file (see TMPDIR): ");
    if (written > 0) bytes.remove_prefix(written);
  }
}

Descriptor nameless_file() {
  Descriptor file(graph::open_temporary_file());
  if (!file) throw_errno("cannot make a temporary file (see TMPDIR): ");
  return file;
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Stamp stamp_of(const struct stat& status) {
  return {static_cast<std::uint64_t>(status.st_size),
          nanoseconds(status.st_mtim.tv_sec, status.st_mtim.tv_nsec)};
}

Descriptor memory_file() {
  Descriptor file(memfd_create("earmark", MFD_CLOEXEC));
  if (!file) throw_errno();
  return file;
}

ByteStream stream_of(int descriptor) {
  return [descriptor](std::span<char> out) -> std::size_t {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor, out.data(), out.size()));
    if (count < 0) throw_errno();
    return count;
  };
}

std::size_t read_fully(const ByteStream& stream, std::span<char> out) {
  std::size_t filled = 0;
  for (std::size_t count = 1; count > 0 && filled < out.size(); filled += count) {
    count = stream(out.subspan(filled));
  }
  return filled;
}

Blob::Blob(Descriptor file) : file_(std::move(file)), stamp_(stamp_of(status_of(file_))) {}

SharedBlob Blob::open(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) throw_errno();
  const mode_t mode = status_of(file).st_mode;
  if (S_ISREG(mode)) return std::make_shared<Blob>(std::move(file));
  if (S_ISFIFO(mode)) return spool(stream_of(file.get()));
  throw std::runtime_error(S_ISDIR(mode) ? "is a folder, not a file" : "is a device, not a file");
}

SharedBlob Blob::spool(const ByteStream& stream) {
  std::string memory;
  Descriptor file;
  std::array<char, 1 << 16> block;
  std::uint64_t total = 0;
  while (const std::size_t count = stream(block)) {
    total += count;
    if (total > max_stream_bytes) throw_too_large();
    memory.append(block.data(), count);
    if (memory.size() + block.size() <= spool_memory_bytes) continue;
    if (!file) file = nameless_file();
    write_all(file, memory);
    memory.clear();
  }
  if (!file) return std::make_shared<Blob>(std::move(memory));
  write_all(file, memory);
  return std::make_shared<Blob>(std::move(file));
}

void throw_too_large() {
  throw std::runtime_error(
      fmt::format("is past the limit of {} GiB for an archive member or pipe; give it as a file",
                  max_stream_bytes >> 30));
}

std::size_t Blob::read(std::uint64_t offset, std::span<char> out) const {
  if (offset >= size()) return 0;
  const std::size_t wanted = std::min<std::uint64_t>(out.size(), size() - offset);
  if (!file_) return memory_.copy(out.data(), wanted, offset);
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(file_.get(), out.data() + done, wanted - done, offset + done));
    if (count < 0) throw_errno();
    if (count == 0) throw_changed();
    done += count;
  }
  return wanted;
}

void Blob::check_unchanged() const {
  if (file_ && stamp_of(status_of(file_)) != stamp_) throw_changed();
}

Descriptor Blob::share() const {
  Descriptor file = file_ ? Descriptor(fcntl(file_.get(), F_DUPFD_CLOEXEC, 0)) : memory_file();
  if (!file) throw_errno();
  write_all(file, memory_);
  return file;
}

Slice Slice::part(std::uint64_t from, std::uint64_t count) const {
  Slice inner = *this;
  from = std::min(from, size);
  inner.offset += from;
  inner.size = std::min(count, size - from);
  return inner;
}

std::size_t Slice::read(std::uint64_t from, std::span<char> out) const {
  if (from >= size) return 0;
  return blob->read(offset + from, out.first(std::min<std::uint64_t>(out.size(), size - from)));
}

std::string Slice::read(std::uint64_t from, std::size_t count) const {
  std::string bytes(part(from, count).size, '\0');
  read(from, bytes);
  return bytes;
}

std::uint64_t Slice::find(std::string_view text, std::uint64_t from) const {
  constexpr std::size_t step = 1 << 14;
  for (; from < size; from += step) {
    const std::size_t found = read(from, step + text.size()).find(text);
    if (found != std::string::npos) return from + found;
  }
  return size;
}

std::int64_t Cursor::seek(std::int64_t offset, int whence) {
  const std::int64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position_ : size();
  if (offset < -base || offset > INT64_MAX - base) return -1;
  return position_ = base + offset;
}

std::size_t Cursor::read(std::span<char> out) {
  try {
    const std::size_t count = bytes_.read(position_, out);
    position_ += static_cast<std::int64_t>(count);
    return count;
  } catch (const std::runtime_error& error) {
    error_ = error.what();
    return 0;
  }
}

void Cursor::rethrow() const {
  if (!error_.empty()) throw std::runtime_error(error_);
}

ByteStream stream_of(std::string head, ByteStream rest) {
  return [head = std::move(head), rest = std::move(rest)](std::span<char> out) mutable {
    if (head.empty()) return rest(out);
    const std::size_t count = head.copy(out.data(), out.size());
    head.erase(0, count);
    return count;
  };
}

ByteStream stream_of(Slice bytes) {
  return [bytes = std::move(bytes)](std::span<char> out) mutable {
    const std::size_t count = bytes.read(0, out);
    bytes = bytes.part(count);
    return count;
  };
}

void append_little_endian(std::string& bytes, std::uint64_t value, int width) {
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
}

}  // namespace earmark::audio
