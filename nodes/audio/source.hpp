#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nodes/audio/waveform.hpp"

namespace earmark::audio {

class Blob;

/// Where a segment's sound comes from: one side and time span of a file, or samples in memory.
struct Source {
  std::string path;
  std::optional<int> channel;  ///< From 0 (side A). Without it the file must hold one talker.
  double start_s = 0;
  std::optional<double> end_s;
  bool is_command = false;  ///< `path` is a shell command that writes audio; the user opted in.
  std::shared_ptr<const Waveform> samples;  ///< When set, `path` and `channel` are only names.
  std::shared_ptr<const Blob> bytes;        ///< When set, stands in for the file at `path`.
  std::string fault;  ///< When set, a list named no one file, and loading fails with this cause.
  /// From 0. When set, `path` is the file's with `/track1` and so on added. Without it the file
  /// must have one audio track.
  std::optional<int> track;
  /// Spans that `audio.decode` leaves out, in order, in seconds from `start_s`.
  std::vector<std::array<double, 2>> omitted_s;
};

/// One of the audio tracks of a file.
Source track_of(Source file, int track);

/// The track that a path's last part names, as in `film.mkv/track2`.
std::optional<int> track_named_by(std::string_view path);

/// The path without the name of a track.
std::string file_path_of(const Source& source);

/// A recording in a Kaldi archive, named as in `wav.ark:1234`.
struct ArkEntry {
  std::string path;
  std::uint64_t offset = 0;
};
std::optional<ArkEntry> ark_entry_named_by(std::string_view path);

/// "A" for channel 0.
inline std::string side_name(int channel) { return {static_cast<char>('A' + channel)}; }

/// The start of `path` up to its first part that is not a folder: `a.tar` of `a.tar/b.wav`.
std::string outermost_file(const std::string& path);

/// What a walk from `root` calls the recording at `path`: the rest of the path, or the file's own
/// name where it is the root.
std::string name_below(const std::string& root, const std::string& path);

/// A command-line argument: a path, or `path:A` unless a file has that very name.
Source source_of(const std::string& argument);

}  // namespace earmark::audio
