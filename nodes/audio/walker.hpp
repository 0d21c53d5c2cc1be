#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "nodes/audio/blob.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::audio {

/// Something met on a walk.
struct Entry {
  enum class Kind {
    audio,    ///< `source` can be hashed and decoded, at any time and on any thread.
    unread,   ///< Audio that the caller did not want.
    skipped,  ///< Not audio.
    failed,
  };
  Kind kind = Kind::audio;
  /// `source.path` is the name to show, such as `calls.tar/dir/a.wav`. For a member or a pipe,
  /// `source.bytes` holds up to 4 MiB of memory or a temporary file, so keep few entries alive.
  Source source;
  std::optional<Stamp> stamp;  ///< A member has its archive's time. None for a pipe.
  std::string cause;           ///< Why it was skipped or failed, without the path.
};

/// Goes through PATH arguments: files, folders, archives, their members and `-`, each perhaps with
/// a side as in `calls:A`. Arguments come in the order given, a folder's names in byte order with
/// each subfolder in its place, and an archive's members in their stored order. Nothing ends the
/// walk.
class Walker {
 public:
  /// Sees an audio entry's path, side and stamp, before its bytes are read. A file that it
  /// wants and that has several tracks is then offered track by track.
  using Wanted = std::function<bool(const Entry&)>;

  /// Sees each path on disk before it is touched. One that it turns down gives no entry.
  using Admit = std::function<bool(const std::string& path)>;

  /// A file with several audio tracks gives an entry for `each`, as `film.mkv/track2`, or only for
  /// one that is `named` so. An entry for the whole of such a file fails when it is decoded.
  enum class Tracks { each, named };

  explicit Walker(std::vector<std::string> arguments, Admit admit = {},
                  Tracks tracks = Tracks::each);
  Walker(Walker&&) noexcept;
  ~Walker();

  /// Nothing at the end. For one thread at a time.
  std::optional<Entry> next(const Wanted& wanted = {});

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

}  // namespace earmark::audio
