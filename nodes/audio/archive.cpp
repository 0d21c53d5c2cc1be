#include "nodes/audio/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <clocale>
#include <stdexcept>

#include "nodes/audio/gunzip.hpp"

namespace earmark::audio {
namespace {

/// libarchive converts names to the thread's locale, and loses those that do not fit it.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

int next_header_in_utf8(archive* reader, archive_entry** entry, std::string& name) {
  const Utf8Locale locale;
  const int status = archive_read_next_header(reader, entry);
  const bool has_entry = status == ARCHIVE_OK || status == ARCHIVE_WARN;
  const char* stored = has_entry ? archive_entry_pathname(*entry) : nullptr;
  name = stored != nullptr ? stored : "unnamed";
  return status;
}

ArchiveReader& reader_at(void* pointer) { return *static_cast<ArchiveReader*>(pointer); }

}  // namespace

ArchiveReader::ArchiveReader(SharedBlob blob, bool is_one_file) : blob_(std::move(blob)) {
  const Slice bytes(blob_);
  is_gzip_ = bytes.read(0, gzip_magic.size()) == gzip_magic;
  if (is_gzip_) {
    pipe_ = gunzip(stream_of(bytes));
  } else {
    cursor_.emplace(bytes);
  }
  open(is_one_file);
}

ArchiveReader::ArchiveReader(const ByteStream& pipe, bool is_one_file) {
  std::string start(gzip_magic.size(), '\0');
  start.resize(read_fully(pipe, start));
  is_gzip_ = start == gzip_magic;
  pipe_ = is_gzip_ ? gunzip(stream_of(start, pipe)) : stream_of(start, pipe);
  open(is_one_file);
}

void ArchiveReader::open(bool is_one_file) {
  const Utf8Locale locale;
  archive_ = {archive_read_new(), archive_read_free};
  archive* reader = archive_.get();
  // Only these: some of libarchive's other filters run programs, and some formats open files.
  for (const auto support : {archive_read_support_filter_bzip2, archive_read_support_filter_xz,
                             archive_read_support_filter_zstd, archive_read_support_filter_lz4,
                             archive_read_support_format_raw}) {
    support(reader);
  }
  if (!is_one_file) {
    archive_read_support_format_tar(reader);
    // Else a block of zeros, from damage or from joined archives, would hide all that follows it.
    archive_read_set_format_option(reader, "tar", "read_concatenated_archives", "1");
    archive_read_support_format_zip(reader);
    // For the names that are not marked as UTF-8.
    archive_read_set_format_option(reader, "zip", "hdrcharset", "CP437");
  }
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, [](archive*, void* data, const void** out) -> la_ssize_t {
    ArchiveReader& self = reader_at(data);
    *out = self.block_.data();
    try {
      return self.cursor_ ? self.cursor_->read(self.block_) : self.pipe_(self.block_);
    } catch (const std::runtime_error& error) {
      self.pipe_error_ = error.what();
      return ARCHIVE_FATAL;
    }
  });
  if (cursor_) {
    archive_read_set_seek_callback(reader, [](archive*, void* data, la_int64_t to, int whence) {
      return reader_at(data).cursor_->seek(to, whence);
    });
    archive_read_set_skip_callback(reader, [](archive*, void* data, la_int64_t count) {
      Cursor& cursor = *reader_at(data).cursor_;
      count = std::max<la_int64_t>(std::min(count, cursor.size() - cursor.position()), 0);
      cursor.seek(count, SEEK_CUR);
      return count;
    });
  }
  if (archive_read_open1(reader) != ARCHIVE_OK) throw_damaged();
}

std::optional<Member> ArchiveReader::next() {
  archive* reader = archive_.get();
  archive_entry* entry = nullptr;
  Member member;
  for (;;) {
    if (ended_) return {};
    const int status = next_header_in_utf8(reader, &entry, member.name);
    if (status == ARCHIVE_OK || status == ARCHIVE_WARN) break;
    ended_ = status != ARCHIVE_RETRY && status != ARCHIVE_FAILED;
    if (status == ARCHIVE_EOF) {
      check_end();
    } else if (!std::exchange(in_damage_, true)) {  // One error for a run of bad blocks.
      throw_damaged();
    }
  }
  in_damage_ = false;
  if (archive_format(reader) == ARCHIVE_FORMAT_RAW) {
    ended_ = true;
    if (is_gzip_ || archive_filter_count(reader) > 1) return Member{};
    throw std::runtime_error("is not a tar or zip archive, or its start is damaged");
  }
  const auto type = archive_entry_filetype(entry);
  if (type != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
    member.kind = type == AE_IFDIR ? Member::Kind::folder : Member::Kind::other;
  }
  if (archive_entry_size_is_set(entry) != 0) member.size_bytes = archive_entry_size(entry);
  return member;
}

void ArchiveReader::check_end() const {
  if (blob_) blob_->check_unchanged();
  if (!pipe_error_.empty()) throw_damaged();
  archive* reader = archive_.get();
  // libarchive accepts a tar archive that is cut between two members.
  if ((archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
      archive_filter_bytes(reader, 0) == archive_read_header_position(reader)) {
    throw std::runtime_error("the archive is cut short: it has no end mark");
  }
}

std::size_t ArchiveReader::read(std::span<char> out) {
  const la_ssize_t count = archive_read_data(archive_.get(), out.data(), out.size());
  if (count >= 0) return count;
  if (count == ARCHIVE_FATAL) ended_ = true;
  throw_damaged();
}

void ArchiveReader::throw_damaged() const {
  if (cursor_) cursor_->rethrow();
  if (blob_) blob_->check_unchanged();
  if (!pipe_error_.empty()) throw std::runtime_error(pipe_error_);
  const char* text = archive_error_string(archive_.get());
  std::string cause = text != nullptr ? text : "it ends too soon";
  if (cause.ends_with('\n')) cause.pop_back();
  if (cause.starts_with("Passphrase")) throw std::runtime_error("is encrypted; unpack it first");
  throw std::runtime_error(fmt::format("the archive is damaged or cut short ({}){}", cause,
                                       ended_ ? "; nothing after this point was read" : ""));
}

}  // namespace earmark::audio
