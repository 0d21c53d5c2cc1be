#pragma once

#include <map>
#include <set>

#include "apps/search/speakers/excerpts.hpp"
#include "apps/search/speakers/models.hpp"

namespace earmark::speakers {

/// What one name has gained.
struct Gain {
  std::size_t added = 0;
  std::size_t repeated = 0;  ///< Excerpts that were enrolled already.
  double added_speech_s = 0;
  double total_speech_s = 0;  ///< Of all the name's enrolments.
};

/// Adds audio to new and known names. An excerpt that cannot be used is reported to the observer
/// and leaves no trace, and the database is made only once one can.
class Enroller {
 public:
  /// Without `force`, audio that is clearly unlike a known name's voice fails, and so does a
  /// new name for a voice that was enrolled before.
  Enroller(std::filesystem::path path, graph::System system, bool force,
           const graph::Resources& resources);

  /// Enrols each excerpt as its `speaker`.
  void enrol(const Excerpts& excerpts);

  const std::map<std::string, Gain>& gains() const { return gains_; }

 private:
  /// One name's part of a group.
  using Lot = std::vector<Sample>;

  /// By name, each with the one voice to enrol. It reports the rest.
  std::map<std::string, Lot> usable_lots(std::vector<Sample> group);
  /// All or none of what is usable is saved.
  void add(std::vector<Sample> group);
  void finish();
  void open();
  void refuse_second_names(std::map<std::string, Lot>& lots);
  void refuse_strangers(const Speaker& speaker, Lot& lot);
  void warn_of_mixed_voices(const std::string& name, const Lot& lot) const;
  void add_lot(Speaker& speaker, Lot& lot);
  bool trim_repeats(Speaker& speaker, Sample& sample);
  void make_models(std::span<const Speaker> speakers);

  std::filesystem::path path_;
  graph::System system_;
  bool force_;
  const graph::Resources& resources_;
  graph::Observer& observer_;
  Extractor extractor_;
  std::optional<Database> database_;
  std::optional<Scorer> scorer_;
  std::set<std::string> new_names_;
  /// The models of the latest group's known names, from before that name's run of groups.
  std::map<std::string, graph::Model> judges_;
  std::map<std::string, bool>
      is_stale_;  ///< By name: whether a group came after the model was made.
  std::map<std::string, Gain> gains_;
};

}  // namespace earmark::speakers
