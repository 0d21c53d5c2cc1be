#include "nodes/audio/containers.hpp"

#include <array>

#include "nodes/audio/ebml.hpp"

namespace earmark::audio {
namespace {

using std::string_view_literals::operator""sv;

/// An MP4 box.
struct Box {
  std::string type;
  Slice body;
};

/// Removes the first box from `rest`.
std::optional<Box> take_box(Slice& rest) {
  const std::string head = rest.read(0, 16);
  if (head.size() < 8) return {};
  std::uint64_t size = big_endian(head.substr(0, 4));
  const std::uint64_t header_bytes = size == 1 ? 16 : 8;
  if (size <= 1) size = size == 1 ? big_endian(head.substr(8)) : rest.size;
  if (size < header_bytes) return {};
  Box box{head.substr(4, 4), rest.part(header_bytes, size - header_bytes)};
  rest = rest.part(size);
  return box;
}

int mp4_audio_tracks(Slice boxes, std::span<const std::string_view> path) {
  if (path.empty()) return boxes.read(8, 4) == "soun" ? 1 : 0;
  int count = 0;
  while (const auto box = take_box(boxes)) {
    if (box->type == path[0]) count += mp4_audio_tracks(box->body, path.subspan(1));
    if (box->type == "moov") break;
  }
  return count;
}

std::uint64_t mp4_bytes(const Slice& file) {
  Slice rest = file;
  take_box(rest);
  while (rest.read(4, 4) != "ftyp" && take_box(rest)) continue;
  return file.size - rest.size;
}

int matroska_audio_tracks(Slice rest) {
  using ebml::Id;
  int count = 0;
  while (const auto element = ebml::element_at(rest.read(0, ebml::max_header_bytes))) {
    rest = rest.part(element->header_bytes);
    if (element->id == Id::tracks) rest = rest.part(0, element->size.value_or(rest.size));
    if (element->id == Id::segment || element->id == Id::tracks || element->id == Id::track)
      continue;
    if (!element->size) break;
    if (element->id == Id::track_type && *element->size <= 8) {
      count += big_endian(rest.read(0, *element->size)) == 2 ? 1 : 0;
    }
    rest = rest.part(*element->size);
  }
  return count;
}

std::uint64_t matroska_bytes(const Slice& file) {
  std::uint64_t offset = 0;
  while (const auto element = ebml::element_at(file.read(offset, ebml::max_header_bytes))) {
    if (offset > 0 && element->id == ebml::Id::header) break;
    // An element with no size runs on, so its children are walked.
    offset += element->header_bytes + element->size.value_or(0);
  }
  return offset;
}

/// Where a run of chunks ends, each with a header that holds its size.
std::uint64_t end_of_chunks(const Slice& file, std::uint64_t offset, std::string_view next_file,
                            const auto& size_of) {
  for (std::string head; (head = file.read(offset, 24)).size() == 24;) {
    const std::uint64_t size = size_of(head);
    if ((offset > 0 && head.starts_with(next_file)) || size < 12 || size > file.size) break;
    offset += size;
  }
  return offset;
}

/// `head` has 24 bytes.
std::uint64_t stated_bytes(const Slice& file, std::string_view head, std::string_view demuxer) {
  const std::uint64_t big = big_endian(head.substr(4, 4));
  const std::uint64_t little = little_endian(head.substr(4, 4));
  if (demuxer == "mov") return mp4_bytes(file);
  if (demuxer == "matroska") return matroska_bytes(file);
  if (demuxer == "aiff" || head.starts_with("RIFX")) return 8 + big + big % 2;
  if (demuxer == "avi") return 8 + little + little % 2;
  if (demuxer == "au") return big + big_endian(head.substr(8, 4));
  if (demuxer == "w64") return little_endian(head.substr(16, 8));
  if (demuxer == "caf") {
    return end_of_chunks(file, 8, "caff",
                         [](std::string_view at) { return 12 + big_endian(at.substr(4, 8)); });
  }
  if (demuxer == "flv") {
    return end_of_chunks(file, 13, "FLV",
                         [](std::string_view at) { return 15 + big_endian(at.substr(1, 3)); });
  }
  if (demuxer != "asf") return file.size;
  return end_of_chunks(file, 0, head.substr(0, 16),
                       [](std::string_view at) { return little_endian(at.substr(16, 8)); });
}

/// How often a header has `kind` at `distance` after `mark`.
int count_marked(std::string_view header, std::string_view mark, std::size_t distance,
                 std::string_view kind) {
  int count = 0;
  for (std::size_t at = 0; (at = header.find(mark, at)) != header.npos; ++at) {
    count += at + distance < header.size() && header.substr(at + distance).starts_with(kind);
  }
  return count;
}

}  // namespace

std::uint64_t first_file_bytes(const Slice& file, const Form& form) {
  const std::string head = file.read(0, 24);
  if (head.size() < 24) return file.size;
  const std::uint64_t size = stated_bytes(file, head, form.demuxer);
  if (size < head.size() || size >= file.size) return file.size;
  const Form next = form_of(file.read(size, head_bytes));
  // A tag at the end is not another file.
  const bool is_joined = next.is_certain && next.kind != Form::Kind::unknown &&
                         next.kind != Form::Kind::id3 && !next.is_archive();
  return is_joined ? size : file.size;
}

std::optional<int> listed_audio_tracks(const Slice& file, const Form& form) {
  constexpr std::uint64_t max_header_bytes = 16 << 20;
  constexpr std::array<std::string_view, 4> handler_path{"moov", "trak", "mdia", "hdlr"};
  if (form.demuxer == "mov") return mp4_audio_tracks(file, handler_path);
  if (form.demuxer == "matroska") return matroska_audio_tracks(file);
  if (form.demuxer != "avi" && form.demuxer != "asf") return {};
  // Both give the size of their header here.
  const std::string header =
      file.read(0, 20 + std::min(little_endian(file.read(16, 4)), max_header_bytes));
  if (form.demuxer == "avi") return count_marked(header, "strh", 8, "auds");
  // The GUIDs of a stream's properties, and of audio.
  return count_marked(header, "\x91\x07\xDC\xB7\xB7\xA9\xCF\x11", 24, "\x40\x9E\x69\xF8\x4D\x5B");
}

Slice joined_flac(const Slice& file) {
  // The mark is followed by the header of the stream's properties, which take 34 bytes.
  Slice rest = file;
  do {
    rest = rest.part(rest.find("fLaC", 1));
  } while (rest.size > 0 && rest.read(5, 3) != "\0\0\x22"sv);
  return rest;
}

}  // namespace earmark::audio
