#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "nodes/audio/waveform.hpp"
#include "tests/support/miniature.hpp"

namespace earmark::testing {

using TableRow = std::map<std::string, std::string>;
std::vector<TableRow> table_rows(const std::string& tsv);
std::set<std::string> column_of(const std::string& tsv, const std::string& name);

/// A folder in which `audio/` is the miniature corpus, and earmark.db holds carlo and allison,
/// enrolled from their calls 8 and 9.
class VoiceArchive : public Scratch {
 public:
  /// "plain" tells the five voices well apart, and "default" is the starter system.
  explicit VoiceArchive(const std::string& pipeline = "plain");

  /// The standard output of a command that must end with this status.
  std::string ok(const std::string& command, int status = 0) const;
  /// The message of a command that must not be able to run.
  std::string refused(const std::string& command) const;

  /// Copies calls, such as "carlo10 allison1[0-2]", into `calls/`.
  void add_calls(const std::string& patterns) const;
  /// The calls end to end.
  static audio::Waveform joined(const std::vector<std::string>& calls);

  /// The paths of the updates in a speaker's history, in order.
  std::vector<std::string> updates_of(const std::string& name) const;
  std::string update_id(const std::string& name, const std::string& path) const;
  /// Scores that change with the speaker's model.
  std::string scores_of(const std::string& name, const std::string& options = "") const;
};

}  // namespace earmark::testing
