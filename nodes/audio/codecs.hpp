#pragma once

#include <optional>

#include "nodes/audio/decoder.hpp"

// A way in for each family of formats. Errors give the cause and leave the name to the caller.
namespace earmark::audio {

inline constexpr std::string_view not_audio =
    "is not audio in a form that earmark knows; if it is samples with no header, give it the "
    "extension .ul, .al, .gsm or .sln";

/// What follows a SPHERE file's stated samples is padding up to this size, and else more samples.
inline constexpr std::size_t max_sphere_padding_bytes = 4096;

/// The most audio tracks in any part of a file; 0 for a video with none. Here and below, `name`
/// counts only where the content cannot tell the form.
int count_tracks(const Slice& file, std::string_view name);

/// One of those tracks, from 0, through all the parts. Chooses among the rest by content.
DecoderPointer open_decoder(const Slice& file, std::string_view name, int track = 0);

/// NIST SPHERE: PCM, mu-law, A-law and embedded shorten.
DecoderPointer open_sphere(const Slice& file);

/// A shorten stream of 16-bit or mu-law samples, up to `frames` when that is known.
DecoderPointer open_shorten(const Slice& stream, Format format,
                            std::optional<std::uint64_t> frames);

/// WAV and RF64, whatever their size fields say.
DecoderPointer open_wav(const Slice& file);

/// Every link of an Ogg chain.
DecoderPointer open_ogg(const Slice& file, int track);

/// An MPEG transport stream, whose parts are the runs with the same programmes and tracks.
DecoderPointer open_transport_stream(const Slice& stream, int track);
int count_transport_tracks(Slice stream);

/// MPEG audio, layers I to III.
DecoderPointer open_mpeg(const Slice& stream);

/// Through libsndfile, which must not be given MPEG audio. What it cannot open goes to ffmpeg's
/// `demuxer` if there is one, and else is an error.
DecoderPointer open_sndfile(const Slice& file, std::string_view demuxer = "");
DecoderPointer open_headerless_gsm(const Slice& file);

/// AMR with its silence frames. In 3GP, a track of another codec goes to ffmpeg as it is.
DecoderPointer open_amr(const Slice& file);
DecoderPointer open_3gp(const Slice& file, int track);

}  // namespace earmark::audio
