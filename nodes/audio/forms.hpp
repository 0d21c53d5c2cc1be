#pragma once

#include <optional>
#include <string>
#include <string_view>

// Telling what a file is, from its first bytes or its name.
namespace earmark::audio {

/// Enough of a file's start for form_of().
inline constexpr std::size_t head_bytes = 8192;

struct Form {
  enum class Kind {
    unknown,
    sphere,
    wav,
    ogg,
    id3,
    sndfile,
    ffmpeg,
    mpeg,
    unreadable,
    zip,
    tar,
    compressed
  };
  Kind kind = Kind::unknown;
  std::string_view demuxer;  ///< ffmpeg's name for it.
  bool is_certain = true;    ///< False when headerless samples could look the same.
  std::string_view refusal;  ///< Why an unreadable form is, and the way out.

  bool is_archive() const { return kind >= Kind::zip; }
};

Form form_of(std::string_view head);

/// Whether an existing file is a recording or an archive, by its first bytes. Where those say
/// nothing, as in headerless audio, its name decides.
bool is_recording(const std::string& path);

/// Where several frames of MPEG audio first follow one another.
std::optional<std::size_t> find_mpeg_frames(std::string_view bytes);

struct TransportPackets {
  std::size_t first = 0;   ///< The offset of the first whole one.
  std::size_t stride = 0;  ///< Cameras and receivers put bytes of their own between them.
};
std::optional<TransportPackets> find_transport_packets(std::string_view head);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

/// In lower case, without the dot.
std::string extension_of(std::string_view name);
bool is_audio_extension(std::string_view extension);
/// Of the audio that neither a header nor its extension describes well enough to decode.
bool is_undecodable_extension(std::string_view extension);
bool is_archive_extension(std::string_view extension);
/// Of documents and programs that are zip files inside.
bool is_document_extension(std::string_view extension);

/// Telephony audio that only its extension describes.
struct Headerless {
  enum class Coding { mu_law, a_law, linear, gsm, g722 };
  Coding coding = Coding::linear;
  int rate_hz = 8000;
};
std::optional<Headerless> headerless_form(std::string_view extension);

}  // namespace earmark::audio
