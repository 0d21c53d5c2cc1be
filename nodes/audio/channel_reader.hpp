#pragma once

#include <deque>
#include <stdexcept>

#include "nodes/audio/serial_reader.hpp"

namespace earmark::audio {

/// Streams a source like a SerialReader, and uses idle cores for a long one.
///
/// The recording is cut into chunks of a fixed length, and each is decoded by a branch of its own.
/// A chunk is taken only if it starts as the one before it ends. Otherwise that one reads on, so
/// damage has the effect that it has on one decoder. No sample depends on the number of threads.
class ChannelReader {
 public:
  static constexpr std::size_t chunk_s = 120;

  ChannelReader(const Source& source, Rate rate);

  /// Decodes until each channel holds more than `count` samples, or the span ends.
  void fill(std::size_t count);
  /// What has been decoded. The caller removes what it has used.
  Channels& channels() { return channels_; }
  const Format& format() const { return trunk_->format(); }
  const std::vector<std::string>& remarks() const { return remarks_; }
  std::size_t branches_taken() const { return branches_taken_; }

 private:
  std::size_t waiting() const { return reader_->channels()[0].size() - taken_; }
  void decode(std::size_t count);
  void take(std::size_t count);
  void start_chunk(std::size_t wanted);
  void read_ahead(std::size_t chunks_per_core);
  void make_room(std::size_t soon, std::size_t wanted);

  std::size_t chunk_;  ///< This and the other lengths are in samples.
  std::size_t lead_;
  std::size_t overlap_;
  std::shared_ptr<SerialReader> trunk_;
  std::shared_ptr<SerialReader> reader_;  ///< Of the current chunk.
  std::size_t taken_ = 0;                 ///< From the front of its channels.
  std::size_t left_in_chunk_;
  std::size_t chunk_number_ = 0;
  std::deque<std::shared_ptr<SerialReader>> ahead_;  ///< The next chunks; null for one that failed.
  std::vector<Channels> spare_;                      ///< Used again, since fresh memory is slow.
  std::size_t branches_taken_ = 0;
  bool can_branch_ = true;
  int misses_ = 0;  ///< Legs in a row that did not fit.
  std::shared_ptr<const void> claim_on_cores_;
  Channels channels_;
  std::vector<std::string> remarks_;
};

/// Runs `action`, and puts `path` before the message of what it throws.
auto naming_errors(const std::string& path, auto&& action) {
  try {
    return action();
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

}  // namespace earmark::audio
