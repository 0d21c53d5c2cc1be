#include "nodes/audio/open_source.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "nodes/audio/codecs.hpp"
#include "nodes/audio/process.hpp"

namespace earmark::audio {
namespace {

/// Kaldi writes each recording's key, a space and its WAV file, with nothing to mark the end.
SharedBlob bytes_in_ark(const ArkEntry& entry) {
  const Slice rest = Slice(Blob::open(entry.path)).part(entry.offset);
  if (rest.read(0, 4) != "RIFF") {
    throw std::runtime_error(
        "no WAV file starts at this offset; the archive must hold audio, as wav-copy writes it");
  }
  return Blob::spool(stream_of(rest.part(0, 8 + little_endian(rest.read(4, 4)))));
}

}  // namespace

SharedBlob bytes_of(const Source& source) {
  if (!source.fault.empty()) throw std::runtime_error(source.fault);
  if (source.bytes) return source.bytes;
  if (source.is_command) return output_of(source.path);
  const auto entry = ark_entry_named_by(source.path);
  return entry ? bytes_in_ark(*entry) : Blob::open(file_path_of(source));
}

DecoderPointer open_source(const Source& source, const SharedBlob& bytes) {
  const std::string name = source.is_command ? "" : file_path_of(source);
  const int tracks = source.track == 0 ? 1 : count_tracks(Slice(bytes), name);
  if (!source.track && tracks > 1) {
    const Source file{.path = name};
    throw std::runtime_error(fmt::format("has {} audio tracks; say which, as in {} or {}", tracks,
                                         track_of(file, 0).path, track_of(file, tracks - 1).path));
  }
  if (source.track > 0 && source.track >= tracks) {
    throw std::runtime_error(fmt::format("there is no such track: the file has {}", tracks));
  }
  return open_decoder(Slice(bytes), name, source.track.value_or(0));
}

}  // namespace earmark::audio
