#pragma once

#include "apps/search/speakers/excerpts.hpp"
#include "nodes/lists/jobs.hpp"
#include "nodes/lists/names.hpp"
#include "nodes/lists/rttm.hpp"

// Enrolment from lists and from RTTM files.
namespace earmark::speakers {

/// The rows of a recording list, a Kaldi folder or NIST's .trn, each speaker's together. With a
/// `name`, only its rows, and those that name nobody.
std::vector<Excerpt> listed_excerpts(const std::filesystem::path& list,
                                     const lists::AudioAccess& access, const std::string& name);

/// `all` one after another, as progress in "recordings".
Excerpts one_by_one(std::vector<Excerpt> all, graph::Observer& observer);

/// One speaker's turns in an RTTM file.
class MarkedTurns {
 public:
  /// Throws when the file has no such speaker.
  MarkedTurns(const std::filesystem::path& rttm, std::string speaker);

  /// For each file, an excerpt for each side on which they speak, less what others say over them.
  /// When they do not speak in a file, one that fails with that cause. This object must outlive the
  /// result.
  /// `wholes` come from a walk through `arguments`. A single file id serves a single recording.
  Excerpts in(Excerpts wholes, const std::vector<std::string>& arguments) const;

 private:
  std::optional<std::uint32_t> file_for(const std::string& path, const std::string& key) const;
  std::vector<Excerpt> in(const Excerpt& whole, std::optional<std::uint32_t> file) const;

  std::string rttm_name_;
  std::string speaker_;
  lists::Names files_;
  std::vector<std::vector<lists::SpeakerTurn>> turns_;  ///< Of each of `files_`.
};

}  // namespace earmark::speakers
