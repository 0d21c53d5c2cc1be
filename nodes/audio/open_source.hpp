#pragma once

#include "nodes/audio/decoder.hpp"
#include "nodes/audio/source.hpp"

// Errors give the cause and leave the name to the caller.
namespace earmark::audio {

/// The file's bytes, the command's output, or the bytes that the source already has.
SharedBlob bytes_of(const Source& source);

/// A decoder of the source's track in `bytes`. A file with several tracks must be told which.
DecoderPointer open_source(const Source& source, const SharedBlob& bytes);

}  // namespace earmark::audio
