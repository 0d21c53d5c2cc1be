#pragma once

#include "apps/search/speakers/printer.hpp"
#include "graph/cache.hpp"
#include "nodes/audio/windows.hpp"

// A recording as a series of stretches, each with the prints of the voices in it.
namespace earmark::scan {

/// The most audio in a stretch, and the length of a side that the false-alarm rate is for.
inline constexpr double stretch_s = 300;

/// Changes with the way that voices are found, so that stored ones are not mixed with new.
inline constexpr int voices_version = 2;

/// Turns of one voice with no other voice between them.
struct Run {
  speakers::Turns turns;  ///< From the start of the file.
  std::string print;      ///< Empty for a run that is most of its voice.

  void fields(auto& visit) { visit(turns, print); }
};

/// One talker on one side of a stretch. All their speech together finds them best, but it may
/// include a run of somebody else's, so each run can also be judged alone.
struct Voice {
  int side = 0;
  std::vector<Run> runs;
  std::string sound;
  std::string print;
  double looks = 1;     ///< The voices on its side, over the side's allowance.
  double speech_s = 0;  ///< Without the pauses in its turns.

  speakers::Turns turns() const;
  void fields(auto& visit) { visit(side, runs, sound, print, looks, speech_s); }
};

/// A print that does not own its bytes.
inline graph::Snapshot borrowed(const std::string& bytes) { return {graph::Snapshot(), &bytes}; }

struct Stretch {
  std::int64_t number = 0;
  double seconds = 0;
  int sides = 0;
  /// How many times the false-alarm rate it may use: for each side with a voice, 1 in a
  /// recording's first stretch, and after that its share of a whole stretch.
  double allowance = 0;
  std::vector<Voice> voices;
  bool is_last = false;
  std::vector<std::string> remarks;  ///< On the whole recording, in its last stretch.

  void fields(auto& visit) { visit(number, seconds, sides, allowance, voices, is_last, remarks); }
};

/// A stretch on its way: decoded, or else complete from the work folder.
struct RawStretch {
  Stretch stretch;
  std::vector<audio::Window> windows;
  /// Puts the heard stretch in the work folder. What it throws is not the recording's fault.
  std::function<void(const Stretch&)> keep = [](const Stretch& /*heard*/) {};
};

/// The part of the work on a recording that must go in order. For one thread at a time.
class StretchReader {
 public:
  /// Opens and hashes the file. `cache` may be null.
  StretchReader(audio::Source source, const speakers::Printer& printer, graph::Cache* cache);

  const std::string& content() const { return content_; }
  /// Numbers must rise from call to call.
  RawStretch read(std::int64_t number);

 private:
  audio::Source source_;
  const speakers::Printer& printer_;
  graph::Cache* cache_;
  std::string content_;
  std::optional<audio::WindowReader> reader_;
  std::int64_t decoded_ = 0;
};

/// The rest, on any thread: uses up the windows to find the voices and take their prints. A voice
/// with too little speech for the pipeline is left out.
Stretch hear(RawStretch& raw, const speakers::Printer& printer);

}  // namespace earmark::scan
