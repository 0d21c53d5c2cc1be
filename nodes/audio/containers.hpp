#pragma once

#include "nodes/audio/blob.hpp"
#include "nodes/audio/forms.hpp"

// What a container's own structure says of its extent and its tracks. Reading it here spares
// starting a program for each file.
namespace earmark::audio {

/// The size of the first of several files that were joined, or else that of `file`. It is for the
/// forms that state their extent and whose decoders stop there.
std::uint64_t first_file_bytes(const Slice& file, const Form& form);

/// The audio tracks that the header of MP4, Matroska, AVI or ASF lists. Nothing for another form.
std::optional<int> listed_audio_tracks(const Slice& file, const Form& form);

/// From the first file that is joined to this FLAC file, or an empty slice.
Slice joined_flac(const Slice& file);

}  // namespace earmark::audio
