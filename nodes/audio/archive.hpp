#pragma once

#include <optional>
#include <string>
#include <vector>

#include "nodes/audio/blob.hpp"

struct archive;

namespace earmark::audio {

struct Member {
  enum class Kind { file, folder, other };
  Kind kind = Kind::file;
  std::string name;  ///< As stored. Empty for the content of a single compressed file.
  std::optional<std::uint64_t> size_bytes;
};

/// The members of a tar or zip archive in turn, or the content of a single compressed file.
/// Errors give the cause and leave the name to the caller.
class ArchiveReader {
 public:
  /// `is_one_file` rules out tar, which samples that start with silence look like.
  ArchiveReader(SharedBlob blob, bool is_one_file);
  /// Not for zip, whose index is at its end.
  ArchiveReader(const ByteStream& pipe, bool is_one_file);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  /// Passes over what is left of the member before. After an error it can be called again, and
  /// gives the members that can still be reached.
  std::optional<Member> next();
  /// Some of the current member; 0 at its end.
  std::size_t read(std::span<char> out);

 private:
  void open(bool is_one_file);
  void check_end() const;
  [[noreturn]] void throw_damaged() const;

  SharedBlob blob_;
  std::optional<Cursor> cursor_;
  ByteStream pipe_;
  std::string pipe_error_;
  std::vector<char> block_ = std::vector<char>(1 << 16);
  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, nullptr};
  bool is_gzip_ = false;
  bool ended_ = false;
  bool in_damage_ = false;
};

}  // namespace earmark::audio
