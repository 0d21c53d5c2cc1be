#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace earmark::audio {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// Changes when a file does, and costs no reading.
struct Stamp {
  std::uint64_t size_bytes = 0;
  std::int64_t modified_ns = 0;
  bool operator==(const Stamp&) const = default;
};

Stamp stamp_of(const struct stat& status);

/// Wraps round for absurd dates, which still differ.
constexpr std::int64_t nanoseconds(std::uint64_t seconds, std::uint64_t extra_ns) {
  return static_cast<std::int64_t>(seconds * 1'000'000'000 + extra_ns);
}

/// Fills some of a buffer and says how much; 0 at the end.
using ByteStream = std::function<std::size_t(std::span<char>)>;
ByteStream stream_of(int descriptor);
/// Short only at the end.
std::size_t read_fully(const ByteStream& stream, std::span<char> out);

/// Bytes that any thread can read at any offset. Files, archive members and pipes all become one,
/// so they decode alike. Errors give the cause and leave the name to the caller.
class Blob {
 public:
  explicit Blob(std::string bytes) : memory_(std::move(bytes)), stamp_{memory_.size()} {}
  explicit Blob(Descriptor file);

  /// A file, or all that a named pipe gives.
  static std::shared_ptr<const Blob> open(const std::string& path);
  /// All of a stream: in memory while it is small, else in a private file with no name.
  static std::shared_ptr<const Blob> spool(const ByteStream& stream);

  std::uint64_t size() const { return stamp_.size_bytes; }
  /// Short only at the end.
  std::size_t read(std::uint64_t offset, std::span<char> out) const;

  /// Throws if the file has been written to since it was opened.
  void check_unchanged() const;
  /// A seekable file with these bytes, for another program.
  Descriptor share() const;

 private:
  std::string memory_;
  Descriptor file_;
  Stamp stamp_;
};

using SharedBlob = std::shared_ptr<const Blob>;

/// Part of a blob.
struct Slice {
  SharedBlob blob;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  explicit Slice(SharedBlob whole) : blob(std::move(whole)), size(blob->size()) {}
  /// As much of the range as there is.
  Slice part(std::uint64_t from, std::uint64_t count = UINT64_MAX) const;
  std::size_t read(std::uint64_t from, std::span<char> out) const;
  std::string read(std::uint64_t from, std::size_t count) const;
  /// The first place of `text` at or after `from`, or `size`.
  std::uint64_t find(std::string_view text, std::uint64_t from) const;
};

/// A position in a slice, for libraries that read through callbacks. It never throws: a failed
/// read gives nothing, and its error waits for rethrow().
class Cursor {
 public:
  explicit Cursor(Slice bytes) : bytes_(std::move(bytes)) {}

  std::int64_t size() const { return static_cast<std::int64_t>(bytes_.size); }
  std::int64_t position() const { return position_; }
  std::int64_t seek(std::int64_t offset, int whence);
  std::size_t read(std::span<char> out);
  void rethrow() const;

 private:
  Slice bytes_;
  std::int64_t position_ = 0;
  std::string error_;
};

/// `head`, and then `rest`.
ByteStream stream_of(std::string head, ByteStream rest);
ByteStream stream_of(Slice bytes);

/// The unsigned integer in up to 8 bytes.
constexpr std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | std::uint8_t(bytes[i]);
  return value;
}
constexpr std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | std::uint8_t(byte);
  return value;
}
void append_little_endian(std::string& bytes, std::uint64_t value, int width);

/// Refuses a stream of more than `max_stream_bytes`.
[[noreturn]] void throw_too_large();

/// A file in memory with no name.
Descriptor memory_file();

}  // namespace earmark::audio
