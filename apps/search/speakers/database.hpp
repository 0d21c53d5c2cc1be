#pragma once

#include <span>
#include <vector>

#include "apps/search/speakers/sqlite.hpp"
#include "graph/system.hpp"

namespace earmark::speakers {

struct Speaker {
  std::int64_t id = 0;
  std::string name;
  std::string gender;  ///< "f", "m", or empty for the pipeline to infer.
  /// The database's edition when their enrolment last changed. Audio that was searched at an
  /// earlier edition has not been searched for them.
  std::int64_t edition = 0;
  std::int64_t revision = 0;  ///< Grows whenever their model changes.
};

/// The file of speakers, with the system that made their voiceprints. Its tables are in schema.cpp.
class Database : public Connection {
 public:
  /// Throws, and changes nothing, for a missing, foreign, damaged or newer file. An older one is
  /// upgraded.
  explicit Database(const std::filesystem::path& path);

  static bool exists(const std::filesystem::path& path);
  /// Makes a file that only its owner can read, unless there is a database already.
  static void create(const std::filesystem::path& path, const graph::System& system);

  /// The system in the file `path`, or else the database's own; refused unless its voiceprints fit.
  graph::System system(const std::string& path, std::span<const std::string> overrides = {});
  bool fits(const graph::System& system) const;
  void check_fits(const graph::System& system, std::string_view name);
  /// Makes it the database's own. The voiceprints must be its own; see change_system().
  void adopt(const graph::System& system);

  /// In order of enrolment.
  std::vector<Speaker> speakers();
  std::optional<Speaker> find(const std::string& name);
  /// Throws for an unknown name.
  Speaker speaker(const std::string& name);
  Speaker add_speaker(const std::string& name, const std::string& gender);

  std::int64_t edition();
  /// Has the next scan look for this speaker in the audio that it has been through.
  void renew_search(Speaker& speaker);
  /// The same for every speaker, in a transaction of its own.
  void renew_all_searches();
  /// Notes that the speaker's journal now gives another model.
  void revise(Speaker& speaker);

  /// Stored values carry a checksum, since SQLite does not notice damage inside a blob.
  static std::string with_checksum(std::string_view bytes);
  std::string_view verified(std::string_view stored) const;

 private:
  void check_unchanged() override;

  std::string print_fingerprint_;  ///< As it was when the file was opened.
};

}  // namespace earmark::speakers
