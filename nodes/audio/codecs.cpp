#include "nodes/audio/codecs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "nodes/audio/containers.hpp"
#include "nodes/audio/ffmpeg.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/audio/ogg_link.hpp"
#include "nodes/audio/pcm.hpp"

namespace earmark::audio {
namespace {

DecoderPointer open_headerless(const Slice& file, Headerless form) {
  using Coding = Headerless::Coding;
  const Format format{form.rate_hz, 1};
  if (form.coding == Coding::gsm) return open_headerless_gsm(file);
  if (form.coding == Coding::g722) return open_ffmpeg({file, "g722"});
  if (form.coding == Coding::linear) return open_pcm(file, format, {});
  const bool is_mu_law = form.coding == Coding::mu_law;
  return open_pcm(file, format, {is_mu_law ? Encoding::Kind::mu_law : Encoding::Kind::a_law, 1});
}

Slice after_id3_tags(Slice file) {
  for (std::string tag;
       (tag = file.read(0, 10)).size() == 10 && form_of(tag).kind == Form::Kind::id3;) {
    std::uint64_t size = 0;
    for (const char digit : tag.substr(6)) size = size << 7 | (digit & 0x7F);
    const bool has_footer = (tag[5] & 0x10) != 0;
    file = file.part(size + (has_footer ? 20 : 10));
  }
  return file;
}

/// MPEG audio may start after padding or in the middle of a frame, and libsndfile knows some old
/// formats that form_of() does not.
DecoderPointer open_unmarked(const Slice& file, std::string_view extension) {
  if (is_undecodable_extension(extension)) {
    throw std::runtime_error(
        fmt::format("is .{} audio, which earmark cannot decode; convert it to WAV", extension));
  }
  const std::string start = file.read(0, 1 << 20);
  if (const auto offset = find_mpeg_frames(start)) return open_mpeg(file.part(*offset));
  const bool has_sync = big_endian(start.substr(0, 2)) >= 0xFFE0;
  if (has_sync && (extension == "mp1" || extension == "mp2" || extension == "mp3")) {
    return open_mpeg(file);
  }
  if (has_sync || start.starts_with("ID3")) throw std::runtime_error(std::string(not_audio));
  return open_sndfile(file);
}

/// One of the files that were joined to make a recording, without its tags.
struct JoinedFile {
  Slice content;
  Form form;

  bool is_flac() const { return form.demuxer == "flac"; }
};

/// Leaves in `rest` the files that follow. The end of a FLAC file is not looked for.
JoinedFile take_file(Slice& rest) {
  rest = after_id3_tags(rest);
  const Form form = form_of(rest.read(0, head_bytes));
  const std::uint64_t size = first_file_bytes(rest, form);
  return {std::exchange(rest, rest.part(size)).part(0, size), form};
}

int tracks_in(const JoinedFile& file) {
  const std::string_view demuxer = file.form.demuxer;
  if (file.form.kind == Form::Kind::ogg) return count_ogg_tracks(file.content);
  if (demuxer == "mpegts") return count_transport_tracks(file.content);
  if (is_among(demuxer, {"mpeg", "mxf", "rm"})) {
    return static_cast<int>(probe_tracks(file.content, demuxer).size());
  }
  return listed_audio_tracks(file.content, file.form).value_or(1);
}

DecoderPointer open_with_ffmpeg(const Slice& content, std::string_view demuxer, int track) {
  if (demuxer == "amr") return open_amr(content);
  if (demuxer == "mpegts") return open_transport_stream(content, track);
  if (content.read(4, 5) == "ftyp3") return open_3gp(content, track);
  FfmpegTrack wanted{content, std::string(demuxer), track};
  if (demuxer == "mpeg") wanted.lead_s = probe_lead_s(wanted);
  return open_ffmpeg(std::move(wanted));
}

DecoderPointer open_file(const JoinedFile& file, std::string_view extension, int track) {
  using Kind = Form::Kind;
  const auto& [content, form] = file;
  if (content.size == 0) throw std::runtime_error("is cut short: it has a tag and no audio");
  if (form.is_archive()) throw std::runtime_error("is an archive, where one recording is needed");
  switch (form.kind) {
    case Kind::sphere:
      return open_sphere(content);
    case Kind::wav:
      return open_wav(content);
    case Kind::ogg:
      return open_ogg(content, track);
    case Kind::sndfile:
      return open_sndfile(content, form.demuxer);
    case Kind::ffmpeg:
      return open_with_ffmpeg(content, form.demuxer, track);
    case Kind::mpeg:
      return open_mpeg(content.part(find_mpeg_frames(content.read(0, head_bytes)).value_or(0)));
    case Kind::unreadable:
      throw std::runtime_error(std::string(form.refusal));
    default:
      return open_unmarked(content, extension);
  }
}

/// Plays a track through the files that were joined.
struct JoinedFiles {
  Slice rest;
  std::string extension;
  int track = 0;
  std::optional<Slice> flac;  ///< The file just played, when its end is still to be found.

  DecoderPointer operator()(double /*played_s*/) {
    if (flac) rest = joined_flac(*std::exchange(flac, std::nullopt));
    if (rest.size == 0) return nullptr;
    const JoinedFile file = take_file(rest);
    if (file.is_flac()) flac = file.content;
    return open_track(track, track == 0 ? 1 : tracks_in(file),
                      [&](int number) { return open_file(file, extension, number); });
  }
};

std::optional<Headerless> form_by_name(const Slice& file, std::string_view name) {
  const auto headerless = headerless_form(extension_of(name));
  return headerless && !form_of(file.read(0, head_bytes)).is_certain ? headerless : std::nullopt;
}

}  // namespace

int count_tracks(const Slice& file, std::string_view name) {
  if (form_by_name(file, name)) return 1;
  int most = 0;
  for (Slice rest = file; rest.size > 0;) most = std::max(most, tracks_in(take_file(rest)));
  return most;
}

DecoderPointer open_decoder(const Slice& file, std::string_view name, int track) {
  if (file.size == 0) throw std::runtime_error("is empty (0 bytes)");
  if (const auto headerless = form_by_name(file, name)) return open_headerless(file, *headerless);
  JoinedFiles files{file, extension_of(name), track};
  DecoderPointer first = files(0);
  if (files.rest.size == 0 && !files.flac) return first;
  return chain(std::move(first), files);
}

}  // namespace earmark::audio
