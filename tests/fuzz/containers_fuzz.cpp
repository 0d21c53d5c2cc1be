// sources: nodes/audio/containers.cpp nodes/audio/ebml.cpp nodes/audio/ogg_link.cpp
// sources: nodes/audio/transport_parts.cpp nodes/audio/forms.cpp nodes/audio/blob.cpp
// sources: graph/files.cpp
// libraries: fmt ogg opus vorbis

#include <ogg/ogg.h>

#include <cstdlib>

#include "nodes/audio/containers.hpp"
#include "nodes/audio/ebml.hpp"
#include "nodes/audio/ogg_link.hpp"
#include "nodes/audio/transport_parts.hpp"
#include "tests/fuzz/drain.hpp"
#include "tests/fuzz/harness.hpp"

namespace earmark::fuzz {
namespace {

using std::string_literals::operator""s;

/// A page for each run between '~', whose first three bytes are its flags and its time. Bytes
/// changed at random would never have the right checksum.
std::string ogg_pages_of(std::string_view runs) {
  std::string file;
  for (int number = 0; runs.size() > 3; ++number) {
    const std::string_view body = runs.substr(3, std::min<std::size_t>(runs.find('~', 3) - 3, 254));
    std::string header = "OggS\0"s + runs[0];
    audio::append_little_endian(header, audio::big_endian(runs.substr(1, 2)) << 4, 8);
    for (const int field : {7, number, 0}) audio::append_little_endian(header, field, 4);
    header += {'\1', static_cast<char>(body.size())};
    std::string bytes(body);
    ogg_page page{reinterpret_cast<unsigned char*>(header.data()), std::ssize(header),
                  reinterpret_cast<unsigned char*>(bytes.data()), std::ssize(bytes)};
    ogg_page_checksum_set(&page);
    file += header + bytes;
    runs.remove_prefix(std::min(4 + body.size(), runs.size()));
  }
  return file;
}

/// Each run between '~' starts a packet, as a table with the right checksum.
std::string transport_packets_of(std::string_view runs) {
  std::string stream;
  while (runs.size() > 2) {
    const std::string_view body = runs.substr(1, std::min<std::size_t>(runs.find('~', 1) - 1, 170));
    std::string table{runs[0], '\xB0', static_cast<char>(body.size() + 4)};
    table += body;
    const std::uint32_t sum = audio::table_checksum(table);
    for (const int shift : {24, 16, 8, 0}) table += static_cast<char>(sum >> shift);
    stream += "G@"s + runs[0] + "\x10\0"s + table + std::string(183 - table.size(), '\xFF');
    runs.remove_prefix(std::min(2 + body.size(), runs.size()));
  }
  return stream;
}

void measure(const audio::Slice& file) {
  const audio::Form form = audio::form_of(file.read(0, audio::head_bytes));
  const std::uint64_t size = audio::first_file_bytes(file, form);
  if (size == 0 || size > file.size || audio::joined_flac(file).size >= file.size) std::abort();
  audio::listed_audio_tracks(file, form);
  for (audio::ebml::BlockReader blocks(stream_of(file)); blocks.next();) continue;
}

void walk_links(audio::Slice file) {
  audio::count_ogg_tracks(file);
  while (file.size > 0) {
    const audio::OggLink link = audio::first_ogg_link(file);
    if (link.size == 0) std::abort();
    file = file.part(link.size);
  }
}

void walk_parts(audio::Slice stream) {
  while (stream.size > 0) {
    if (audio::take_transport_part(stream).size == 0) std::abort();
  }
}

}  // namespace

std::vector<std::string> seeds() {
  const std::string mp4 =
      "\0\0\0\x0C"
      "ftypM4A \0\0\0\x2Cmoov\0\0\0\x24trak\0\0\0\x1Cmdia\0\0\0\x14hdlr........soun"s;
  const std::string matroska =
      "\x1A\x45\xDF\xA3\x80\x18\x53\x80\x67\xFF\x16\x54\xAE\x6B\x88\xAE\x86\x83\x81\2\x9F\x81\1"
      "\x1F\x43\xB6\x75\xFF\xE7\x81\5\xA3\x88\x81\0\1\0abcd"s;
  const std::string padding(24, '\0');
  return {
      mp4 + mp4,
      matroska + matroska,
      "RIFF\x20\0\0\0AVI LIST\x20\0\0\0strh....auds"s + padding,
      "\x30\x26\xB2\x75\x8E\x66..........\x18\0\0\0\0\0\0\0"s + padding,
      "caff\0\1\0\0data\0\0\0\0\0\0\0\x0C"s + padding,
      "FORM\0\0\0\x18"
      "AIFF"s +
          padding,
      "fLaC\0\0\0\x22"
      "fLaC\0\0\0\x22"s,
      "\2\0\0OpusHead\1\1\x38\1\x80\xBB\0\0\0\0\0~\0\0\0OpusTags~\0\0\x3C\x08x~\4\x10\0\x08x"s,
      "\0\0\1...\0\1\xF0\0~\2\0\1...\xE1\0\xF0\0\3\xE1\0\xF0\0~\2\0\1...\xE1\0\xF0\0\4\xE1\0\xF0\0"s};
}

void parse(const std::string& input) {
  if (input.empty()) return;
  measure(slice_of(input));
  for (const std::string& file : {input, ogg_pages_of(input) + input}) walk_links(slice_of(file));
  for (const std::string& file : {input, transport_packets_of(input)}) walk_parts(slice_of(file));
}

}  // namespace earmark::fuzz
