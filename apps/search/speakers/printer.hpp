#pragma once

#include "apps/search/speakers/origin.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::speakers {

/// Passes on only the timing of nodes: the caller knows better how to name what failed.
class TimingOnly : public graph::Observer {
 public:
  explicit TimingOnly(graph::Observer& observer) : observer_(observer) {}

  bool wants_spans() const override { return observer_.wants_spans(); }
  void span(std::string_view node, Clock::time_point begin, Clock::time_point end) override {
    observer_.span(node, begin, end);
  }

 private:
  graph::Observer& observer_;
};

/// Part of a recording that the user says is one person's.
struct Excerpt {
  audio::Source source;
  std::string location;
  Turns turns;  ///< When there are any, only these parts of the source's span.
};

struct Sample {
  Origin origin;
  graph::Snapshot print;  ///< Null after a failure.
  double speech_s = 0;
  std::vector<std::string> remarks;
  std::string failure;
};

/// Whether a failure only says that the audio holds no speech, or too little.
bool is_lack_of_speech(std::string_view failure);

/// Takes audio through a system's segment nodes as far as its print. Thread-safe.
class Printer {
 public:
  Printer(graph::System system, graph::Observer& observer);
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  int rate_hz() const { return rate_hz_; }
  const std::string& fingerprint() const { return fingerprint_; }

  /// The sample has its origin's `sound`, its `speech_s`, and a print or a failure.
  Sample take(audio::Waveform speech) const;
  Sample take(const Excerpt& excerpt) const;

 private:
  Sample take_or_throw(const Excerpt& excerpt) const;

  graph::System system_;
  TimingOnly observer_;
  graph::Resources resources_{.observer = &observer_};
  graph::SegmentChain chain_;
  std::string fingerprint_;
  int rate_hz_;
};

}  // namespace earmark::speakers
