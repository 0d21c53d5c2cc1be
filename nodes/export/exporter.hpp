#pragma once

#include <map>
#include <unordered_set>

#include "nodes/api/run_pipeline.hpp"
#include "nodes/export/destination.hpp"
#include "nodes/export/formats.hpp"
#include "nodes/export/keys.hpp"

namespace earmark::exports {

/// Names the pieces of a run and writes one of their outputs. The parts of a long recording are
/// joined again for speech, and have a key each for features and embeddings.
class Exporter {
 public:
  /// `key_table` names a TSV file for what each key stands for, or is empty.
  Exporter(const ExportOptions& options, std::string output, const std::string& key_table,
           graph::Observer& observer);

  /// Pieces come in the order of the walk.
  void add(const api::Piece& piece);
  /// Leaves every file as it was when no key was written.
  void commit();

  std::size_t key_count() const { return key_count_; }

 private:
  struct Track {
    std::string key;
    std::vector<SpeechSpan> spans;
  };

  std::string claim(const std::string& wanted, const std::string& owner);
  void write(const std::string& key, std::optional<int> side, double start_s,
             std::string_view bytes);
  void write_speech();

  Format format_;
  std::string output_;
  graph::Observer& observer_;
  Destination destination_;
  std::optional<graph::OutputFile> key_table_;
  Keys keys_;
  std::unordered_set<std::string> pieces_seen_;
  std::size_t key_count_ = 0;
  std::string path_;  ///< This, its key and its tracks are those of the recording at hand.
  std::string recording_key_;
  std::map<std::optional<int>, Track> tracks_;
};

}  // namespace earmark::exports
