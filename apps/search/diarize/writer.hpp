#pragma once

#include <array>
#include <optional>
#include <string>

#include "apps/search/diarize/diarizer.hpp"
#include "apps/search/speakers/records.hpp"
#include "nodes/export/destination.hpp"
#include "nodes/export/keys.hpp"

namespace earmark::diarize {

/// The first is the default.
inline constexpr std::array<exports::Format, 6> formats{{
    {exports::Format::Kind::rttm, "rttm", "diarization", ".rttm"},
    {exports::Format::Kind::tsv, "tsv", "diarization", ".tsv"},
    {exports::Format::Kind::json, "json", "diarization", ".jsonl"},
    {exports::Format::Kind::srt, "srt", "diarization", ".srt", true},
    {exports::Format::Kind::vtt, "vtt", "diarization", ".vtt", true},
    {exports::Format::Kind::audacity, "audacity", "diarization", ".txt", true},
}};

/// The format that a file's name asks for. Nothing for a name without an ending, such as a
/// folder's; throws for an ending of no format.
std::optional<exports::Format> format_of_file(const std::string& path);

/// A conversation's turns, without the header that a table has. `key` is its file id in RTTM.
std::string text_of(const Conversation& conversation, const std::string& key,
                    exports::Format::Kind kind);

/// Such as "call.wav: alice talks for 31.5 s, voice2 for 12.0 s".
std::string talk_times(const Conversation& conversation);

/// Writes conversations to a file, which appears at commit(), or to a folder with a file for each.
class Writer {
 public:
  /// `paths` are those being diarized, which give the recordings their keys. `talk_time_path` is
  /// for a table with a row for each person, and may be empty.
  Writer(const std::vector<std::string>& paths, const exports::ExportOptions& options,
         const std::string& talk_time_path, graph::Observer& observer);

  void add(const Conversation& conversation);
  std::size_t written_count() const { return written_count_; }
  void commit();

 private:
  exports::Format::Kind kind_;
  exports::Destination destination_;
  exports::RecordingKeys keys_;
  std::optional<graph::OutputFile> talk_times_;
  graph::Observer& observer_;
  std::size_t written_count_ = 0;
};

}  // namespace earmark::diarize
