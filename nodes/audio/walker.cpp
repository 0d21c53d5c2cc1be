#include "nodes/audio/walker.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>
#include <unordered_map>

#include "nodes/audio/archive.hpp"
#include "nodes/audio/codecs.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/audio/limits.hpp"
#include "nodes/audio/open_source.hpp"

namespace earmark::audio {
namespace {

enum class Content { audio, archive, other };

/// What a name alone settles.
std::optional<Content> content_by_name(std::string_view path) {
  // macOS keeps a file's attributes in "._" and its name.
  if (path.substr(path.rfind('/') + 1).starts_with("._")) return Content::other;
  const std::string extension = extension_of(path);
  if (is_audio_extension(extension)) return Content::audio;
  if (is_archive_extension(extension)) return Content::archive;
  if (is_document_extension(extension)) return Content::other;
  return {};
}

std::string head_of(const ByteStream& stream) {
  std::string head(head_bytes, '\0');
  head.resize(read_fully(stream, head));
  return head;
}

/// What the user names is never skipped.
Content content_by_head(std::string_view head, bool is_named) {
  const Form form = form_of(head);
  if (form.is_archive()) return Content::archive;
  return is_named || form.kind != Form::Kind::unknown ? Content::audio : Content::other;
}

bool skip(Entry& entry, std::string cause) {
  entry.kind = Entry::Kind::skipped;
  entry.cause = std::move(cause);
  return true;
}

/// Whether the caller wants the entry's audio.
bool offer(Entry& entry, const Walker::Wanted& wanted) {
  if (wanted && !wanted(entry)) entry.kind = Entry::Kind::unread;
  return entry.kind == Entry::Kind::audio;
}

}  // namespace

/// A stack of open folders and archives. Each visit fills in an entry and says whether to give it;
/// what it throws becomes that entry's failure.
class Walker::Walk {
 public:
  Walk(std::vector<std::string> arguments, Admit admit, Tracks tracks)
      : arguments_(std::move(arguments)), admit_(std::move(admit)), tracks_(tracks) {}

  std::optional<Entry> next(const Wanted& wanted) {
    const Wanted asked_for = [&](const Entry& entry) {
      return holds_sought_track(entry) || (is_asked_for(entry) && (!wanted || wanted(entry)));
    };
    while (!levels_.empty() || sought_ || next_argument_ < arguments_.size()) {
      Entry entry{.source = {.channel = side_}};
      try {
        if (!step(entry, asked_for) || enter_tracks(entry)) continue;
      } catch (const std::runtime_error& error) {
        entry.kind = Entry::Kind::failed;
        entry.cause = error.what();
      }
      if (!is_asked_for(entry)) continue;
      if (sought_) sought_->is_found = true;
      if (sought_ && entry.source.path == sought_->path) paused_ = std::exchange(levels_, {});
      return entry;
    }
    return {};
  }

 private:
  using FolderId = std::pair<dev_t, ino_t>;

  struct Level {
    std::string path;
    FolderId folder;
    std::vector<std::string> names;  ///< A folder's names still to come, the next one last.
    std::unique_ptr<ArchiveReader> archive;
    std::optional<Stamp> stamp;
    bool is_named = false;
    std::unordered_map<std::size_t, int> name_counts;  ///< By the hash of a member's name.
    std::vector<Entry> tracks;  ///< A recording's tracks still to come, the next one last.
  };

  /// A member or folder inside an archive, when an argument names one.
  struct Sought {
    std::string path;
    bool is_found = false;
    bool is_ahead = false;  ///< Only looked for after the member that the last argument named.
  };

  bool is_asked_for(const Entry& entry) const {
    if (!sought_) return true;
    if (sought_->is_ahead) return entry.source.path == sought_->path;
    const std::string path = entry.source.path + '/';
    const std::string sought = sought_->path + '/';
    return path.starts_with(sought) ||
           (entry.kind == Entry::Kind::failed && sought.starts_with(path));
  }

  bool holds_sought_track(const Entry& entry) const {
    const auto track = sought_ ? track_named_by(sought_->path) : std::nullopt;
    return track && track_of(entry.source, *track).path == sought_->path;
  }

  /// Whether the entry is a recording that is to be given track by track.
  bool enter_tracks(const Entry& entry) {
    const Source& file = entry.source;
    const bool is_track_named = holds_sought_track(entry);
    if (entry.kind != Entry::Kind::audio || file.track || ark_entry_named_by(file.path))
      return false;
    if (tracks_ == Tracks::named && !is_track_named) return false;
    int count = count_tracks(Slice(bytes_of(file)), file.path);
    if (count < 2 && !is_track_named) return false;
    Level& level = levels_.emplace_back(Level{file.path});
    while (count > 0)
      level.tracks.push_back({.source = track_of(file, --count), .stamp = entry.stamp});
    return true;
  }

  bool end_search(Entry& entry) {
    const Sought sought = *std::exchange(sought_, std::nullopt);
    if (sought.is_found) return false;
    if (sought.is_ahead) {
      --next_argument_;
      return false;
    }
    entry.source.path = sought.path;
    throw std::runtime_error(outermost_file(sought.path) + " holds nothing of this name");
  }

  bool visit_argument(Entry& entry, const Wanted& wanted) {
    entry.source = source_of(arguments_[next_argument_++]);
    side_ = entry.source.channel;
    folders_seen_.clear();
    std::vector<Level> paused = std::exchange(paused_, {});
    std::string& path = entry.source.path;
    if (path == "-") return visit_pipe(entry, stream_of(STDIN_FILENO), wanted);
    if (ark_entry_named_by(path)) {
      offer(entry, wanted);
      return true;
    }
    if (access(path.c_str(), F_OK) != 0 && errno == ENOTDIR) {
      sought_ = {path.substr(0, path.find_last_not_of('/') + 1)};
      path = outermost_file(path);
      // Members that are named in their stored order take one pass.
      if (!paused.empty() && paused.front().path == path) {
        sought_->is_ahead = true;
        levels_ = std::move(paused);
        return false;
      }
    }
    return visit_path(entry, true, wanted);
  }

  bool step(Entry& entry, const Wanted& wanted) {
    if (levels_.empty()) return sought_ ? end_search(entry) : visit_argument(entry, wanted);
    Level& level = levels_.back();
    entry.source.path = level.path;
    if (level.archive) {
      if (const auto member = level.archive->next()) return visit_member(entry, *member, wanted);
    } else if (!level.tracks.empty()) {
      entry = std::move(level.tracks.back());
      level.tracks.pop_back();
      offer(entry, wanted);
      return true;
    } else if (!level.names.empty()) {
      entry.source.path += (level.path.ends_with('/') ? "" : "/") + level.names.back();
      level.names.pop_back();
      return visit_path(entry, false, wanted);
    }
    levels_.pop_back();
    return false;
  }

  bool visit_path(Entry& entry, bool is_named, const Wanted& wanted) {
    const std::string& path = entry.source.path;
    if (admit_ && !admit_(path)) return false;
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) {
      throw std::runtime_error(errno == ELOOP ? "is a loop of links" : std::strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) return enter_folder(entry, {status.st_dev, status.st_ino});
    if (is_named && S_ISFIFO(status.st_mode)) {
      const auto pipe = std::make_shared<Descriptor>(open(path.c_str(), O_RDONLY | O_CLOEXEC));
      if (!*pipe) throw std::runtime_error(std::strerror(errno));
      return visit_pipe(
          entry, [pipe](std::span<char> out) { return stream_of(pipe->get())(out); }, wanted);
    }
    if (!is_named && !S_ISREG(status.st_mode)) return skip(entry, "not a regular file");

    entry.stamp = stamp_of(status);
    auto content = content_by_name(path);
    if (!content || (is_named && content != Content::archive)) {
      content = content_by_head(Slice(Blob::open(path)).read(0, head_bytes), is_named);
    }
    if (content == Content::other) return skip(entry, "not audio");
    if (content == Content::archive) {
      // Tools that replace an archive can keep its size and date, but not this time.
      entry.stamp->modified_ns = nanoseconds(status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
      return enter_archive(entry, Blob::open(path), is_named);
    }
    offer(entry, wanted);
    return true;
  }

  bool visit_pipe(Entry& entry, const ByteStream& pipe, const Wanted& wanted) {
    const std::string head = head_of(pipe);
    const ByteStream whole = stream_of(head, pipe);
    const Form form = form_of(head);
    if (form.kind == Form::Kind::zip) return enter_archive(entry, Blob::spool(whole), true);
    if (form.is_archive()) return enter_archive(entry, whole, true);
    if (offer(entry, wanted)) entry.source.bytes = Blob::spool(whole);
    return true;
  }

  bool visit_member(Entry& entry, const Member& member, const Wanted& wanted) {
    if (member.kind == Member::Kind::folder) return false;
    Level& level = levels_.back();
    const std::string name = name_member(entry, member, level);
    if (member.kind == Member::Kind::other) return skip(entry, "a link or device in an archive");

    const bool is_named = member.name.empty() && level.is_named;
    ByteStream bytes = [&archive = *level.archive](std::span<char> out) {
      return archive.read(out);
    };
    auto content = content_by_name(name);
    if (!content) {
      const std::string head = head_of(bytes);
      content = content_by_head(head, is_named);
      bytes = stream_of(head, bytes);
    }
    if (content == Content::other) return skip(entry, "not audio");
    if (content == Content::audio && !offer(entry, wanted)) return true;
    if (member.size_bytes.value_or(0) > max_stream_bytes) throw_too_large();
    if (content == Content::archive) return enter_archive(entry, Blob::spool(bytes), false);
    entry.source.bytes = Blob::spool(bytes);
    return true;
  }

  /// Sets the entry's path and stamp, and returns the name that tells what the member is.
  static std::string name_member(Entry& entry, const Member& member, Level& level) {
    entry.stamp = level.stamp;
    if (member.name.empty()) {  // a.wav.gz holds a.wav.
      std::string inner = std::filesystem::path(level.path).stem();
      if (is_archive_extension(extension_of(level.path)) || extension_of(inner) == "tar") {
        throw std::runtime_error("is compressed, but holds no tar archive or a damaged one");
      }
      entry.source.path += "/" + inner;
      return inner;
    }
    if (entry.stamp && member.size_bytes) entry.stamp->size_bytes = *member.size_bytes;
    std::filesystem::path name;
    bool escapes = false;
    for (const auto& part : std::filesystem::path(member.name).relative_path()) {
      if (part != ".") name /= part;
      escapes |= part == "..";
    }
    // An archive can hold a name twice, and the paths of entries must differ.
    while (const int count = level.name_counts[std::hash<std::string>()(name.string())]++) {
      name.replace_filename(
          fmt::format("{}#{}{}", name.stem().string(), count + 1, name.extension().string()));
    }
    entry.source.path += "/" + name.string();
    if (escapes) throw std::runtime_error("its name leads out of the archive, so it was not read");
    return name;
  }

  bool enter_folder(Entry& entry, FolderId id) {
    for (const Level& level : levels_) {
      if (level.folder == id)
        throw std::runtime_error("is a link that loops back to " + level.path);
    }
    if (!folders_seen_.insert(id).second)
      return skip(entry, "a folder already read by another name");
    Level level{entry.source.path, id};
    std::error_code error;
    for (std::filesystem::directory_iterator at(level.path, error), end; !error && at != end;
         at.increment(error)) {
      level.names.push_back(at->path().filename());
    }
    if (error) throw std::runtime_error("cannot list the folder: " + error.message());
    std::sort(level.names.rbegin(), level.names.rend());
    levels_.push_back(std::move(level));
    return false;
  }

  bool enter_archive(const Entry& entry, const auto& bytes, bool is_named) {
    const auto is_archive = [](const Level& level) { return level.archive != nullptr; };
    if (std::count_if(levels_.begin(), levels_.end(), is_archive) == max_archive_depth) {
      throw std::runtime_error(
          fmt::format("is past the limit of {} archives inside one another; unpack the outer ones",
                      max_archive_depth));
    }
    const std::filesystem::path path = entry.source.path;
    const bool is_one_file = !is_archive_extension(extension_of(path.native())) &&
                             is_audio_extension(extension_of(path.stem().native()));
    levels_.push_back(
        {path, {}, {}, std::make_unique<ArchiveReader>(bytes, is_one_file), entry.stamp, is_named});
    return false;
  }

  std::vector<std::string> arguments_;
  Admit admit_;
  Tracks tracks_;
  std::size_t next_argument_ = 0;
  std::optional<int> side_;
  std::optional<Sought> sought_;
  std::vector<Level> levels_;
  std::vector<Level> paused_;  ///< Where the last argument's member was found.
  std::set<FolderId> folders_seen_;
};

Walker::Walker(std::vector<std::string> arguments, Admit admit, Tracks tracks)
    : walk_(std::make_unique<Walk>(std::move(arguments), std::move(admit), tracks)) {}
Walker::Walker(Walker&&) noexcept = default;
Walker::~Walker() = default;

std::optional<Entry> Walker::next(const Wanted& wanted) { return walk_->next(wanted); }

}  // namespace earmark::audio
