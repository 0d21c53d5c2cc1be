// Recorders that are killed, or that write to a pipe, leave wrong sizes in a WAV header. So the
// extent of the samples is found here, and only then are they decoded.

#include <algorithm>
#include <stdexcept>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/pcm.hpp"

namespace earmark::audio {
namespace {

constexpr int max_wav_chunks = 1000;

struct WavChunk {
  std::string id;  ///< Empty where there is no room for a chunk's header.
  std::uint64_t body = 0;
  std::uint64_t size = 0;

  std::uint64_t next() const { return body + size + size % 2; }
};

WavChunk chunk_at(const Slice& file, std::uint64_t offset) {
  const std::string head = file.read(offset, 8);
  if (head.size() < 8) return {};
  return {head.substr(0, 4), offset + 8, little_endian(head.substr(4))};
}

/// Whether what starts at `offset` is padding, a tag or a chunk, and so not more samples.
bool is_wav_trailer(const Slice& file, std::uint64_t offset) {
  const WavChunk chunk = chunk_at(file, offset);
  const std::uint64_t left = file.part(offset).size;
  const std::string& id = chunk.id;
  if (id.empty() || id == "LIST" || id == "RIFF" || id == "id3 ") return true;
  if ((id.starts_with("ID3") && id[3] < 5) || (id.starts_with("TAG") && left == 128)) return true;
  if (left < 4096 && file.read(offset, left) == std::string(left, '\0')) return true;
  return chunk.size <= left - 8 &&
         std::all_of(id.begin(), id.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

/// The sizes that programs write when they cannot know: just under 2 or 4 GiB.
bool is_placeholder(std::uint64_t size) {
  return (size >= 0x7FFF0000 && size <= 0x80000000) || (size >= 0xFFFF0000 && size <= 0xFFFFFFFF);
}

struct WavLayout {
  std::string format;  ///< The body of the fmt chunk.
  Slice data;
  Slice next;  ///< Another WAV file joined to this one, or nothing.
  bool sizes_hold = true;
  std::string_view remark;

  std::uint64_t field(std::size_t offset, std::size_t width) const {
    return little_endian(std::string_view(format).substr(offset, width));
  }
};

Slice joined_wav(const Slice& file, std::uint64_t offset) {
  for (int i = 0; i < max_wav_chunks; ++i) {
    const WavChunk chunk = chunk_at(file, offset);
    if (chunk.id.empty()) break;
    if (chunk.id == "RIFF" && file.read(chunk.body, 4) == "WAVE") return file.part(offset);
    offset = chunk.next();
  }
  return file.part(file.size);
}

WavLayout wav_layout(const Slice& file) {
  std::string format;
  std::uint64_t long_size = 0;
  WavChunk chunk = chunk_at(file, 12);
  for (int i = 0; chunk.id != "data"; ++i, chunk = chunk_at(file, chunk.next())) {
    if (chunk.id.empty() || i == max_wav_chunks) {
      throw std::runtime_error("its WAV header is damaged or cut short: it has no data chunk");
    }
    if (chunk.id == "fmt ")
      format = file.read(chunk.body, std::min<std::uint64_t>(chunk.size, 4096));
    if (chunk.id == "ds64") long_size = little_endian(file.read(chunk.body + 8, 7));
  }
  if (format.size() < 16) {
    throw std::runtime_error("its WAV header is damaged: no fmt chunk comes before the samples");
  }
  if (long_size != 0 && chunk.size == 0xFFFFFFFF) chunk.size = long_size;

  WavLayout layout{format, file.part(chunk.body), file.part(file.size)};
  if (chunk.size > layout.data.size) {
    layout.sizes_hold = false;
    if (!is_placeholder(chunk.size)) layout.remark = cut_short;
  } else if (is_wav_trailer(file, chunk.next()) || is_wav_trailer(file, chunk.body + chunk.size)) {
    layout.data.size = chunk.size;
    layout.next = joined_wav(file, chunk.next());
  } else {
    layout.sizes_hold = false;
    if (chunk.size != 0 && !is_placeholder(chunk.size)) {
      layout.remark = stale_size;
    }
  }
  return layout;
}

/// A copy with true sizes and whole blocks, for a decoder that trusts them.
Slice repaired_wav(const WavLayout& layout) {
  const std::uint64_t block_bytes = std::max<std::uint64_t>(layout.field(12, 2), 1);
  const Slice data = layout.data.part(0, layout.data.size / block_bytes * block_bytes);
  const std::string format = layout.format + std::string(layout.format.size() % 2, '\0');
  if (data.size + format.size() > UINT32_MAX - 20) {
    throw std::runtime_error("is past the limit of 4 GiB for a compressed WAV file");
  }
  std::string header = "RIFF";
  append_little_endian(header, 20 + format.size() + data.size, 4);
  header += "WAVEfmt ";
  append_little_endian(header, format.size(), 4);
  header += format + "data";
  append_little_endian(header, data.size, 4);
  return Slice(Blob::spool(stream_of(header, stream_of(data))));
}

DecoderPointer open_wav_samples(const Slice& file, const WavLayout& layout) {
  enum Tag {
    pcm = 1,
    floating = 3,
    a_law = 6,
    mu_law = 7,
    mpeg = 0x50,
    mp3 = 0x55,
    extensible = 0xFFFE
  };
  using Kind = Encoding::Kind;
  const Format format = checked_format(static_cast<double>(layout.field(4, 4)),
                                       static_cast<std::int64_t>(layout.field(2, 2)));
  const bool is_extensible = layout.field(0, 2) == extensible && layout.format.size() >= 26;
  const std::uint64_t tag = layout.field(is_extensible ? 24 : 0, 2);
  int bytes = static_cast<int>(layout.field(14, 2) + 7) / 8;
  if (bytes == 3 && layout.field(12, 2) == 4UL * format.channels) {
    return open_sndfile(repaired_wav(layout));  // It tells where the 24 bits lie in the 32.
  }
  const auto plain = [&](Kind kind) { return open_pcm(layout.data, format, {kind, bytes}); };
  if (tag == pcm && bytes == 1) return plain(Kind::unsigned_byte);
  if (tag == pcm && bytes >= 2 && bytes <= 4) return plain(Kind::integer);
  if (tag == floating && (bytes == 4 || bytes == 8)) return plain(Kind::floating);
  bytes = 1;
  if (tag == a_law || tag == mu_law || layout.data.size == 0) {
    return plain(tag == a_law ? Kind::a_law : Kind::mu_law);
  }
  if (tag == mpeg || tag == mp3) return open_mpeg(layout.data);
  return open_sndfile(layout.sizes_hold ? file : repaired_wav(layout), "wav");
}

/// Leaves in `file` what follows.
DecoderPointer take_wav(Slice& file) {
  if (file.size == 0) return nullptr;
  const WavLayout layout = wav_layout(file);
  DecoderPointer decoder = open_wav_samples(file.part(0, file.size - layout.next.size), layout);
  if (!layout.remark.empty()) decoder->remark(layout.remark);
  file = layout.next;
  return decoder;
}

}  // namespace

DecoderPointer open_wav(const Slice& file) {
  Slice rest = file;
  DecoderPointer first = take_wav(rest);
  if (rest.size == 0) return first;
  return chain(std::move(first), [rest](double /*played_s*/) mutable { return take_wav(rest); });
}

}  // namespace earmark::audio
