#include "apps/search/scan/ledger.hpp"

#include "graph/hash.hpp"

namespace earmark::scan {
namespace {

/// A pipe's name says nothing of what comes through it.
std::string place_of(const Recording& recording) {
  const bool is_piped = recording.location.empty();
  return graph::hash_of(is_piped ? recording.path + recording.content : recording.location,
                        recording.side);
}

struct FileRow {
  std::int64_t id = 0;
  std::optional<audio::Stamp> stamp;
  std::string content;
  std::optional<std::int64_t> windows;  ///< Known once the last has been searched.
};

std::optional<FileRow> file_row(speakers::Database& database, const Recording& recording) {
  FileRow row;
  std::optional<std::uint64_t> size_bytes;
  std::int64_t modified_ns = 0;
  if (!database
           .query("SELECT id, size, modified, content, stretches FROM files WHERE place = ?",
                  place_of(recording))
           .next(row.id, size_bytes, modified_ns, row.content, row.windows)) {
    return {};
  }
  if (size_bytes) row.stamp = audio::Stamp{*size_bytes, modified_ns};
  return row;
}

/// Gives the recording the row of a file with its content that is no longer where it was.
bool follow_move(speakers::Database& database, const Recording& recording) {
  if (recording.location.empty()) return false;
  std::int64_t id = 0;
  Recording before{.side = recording.side};
  const auto find = [&] {
    speakers::Rows rows = database.query(
        "SELECT DISTINCT files.id, place, location FROM files JOIN matches ON file = files.id "
        "WHERE content = ? AND location != ''",
        recording.content);
    for (std::string place; rows.next(id, place, before.location);) {
      if (place == place_of(before) && is_gone(before.location)) return true;
    }
    return false;
  };
  if (!find()) return false;
  database.run("UPDATE files SET place = ? WHERE id = ?", place_of(recording), id);
  database.run("UPDATE journal SET path = ?, location = ? WHERE location = ? AND content = ?",
               recording.path, recording.location, before.location, recording.content);
  return true;
}

}  // namespace

bool is_gone(const std::string& location) {
  std::error_code error;
  return std::filesystem::status(audio::outermost_file(location), error).type() ==
         std::filesystem::file_type::not_found;
}

std::string window_key(const Recording& recording, std::int64_t window) {
  return graph::hash_of(place_of(recording), recording.content, window);
}

std::optional<std::int64_t> Ledger::first_needed(const Recording& recording) {
  const auto file = file_row(database_, recording);
  if (!file) return 0;
  const bool is_same = recording.content.empty() ? file->stamp && file->stamp == recording.stamp
                                                 : file->content == recording.content;
  if (!is_same) return 0;
  speakers::Rows done = database_.query(
      "SELECT number FROM stretches WHERE file = ? AND system = ? AND "
      "iif(?, adapted, searched) >= ? ORDER BY number",
      file->id, goal_.system, goal_.adapts, goal_.edition);
  std::int64_t first = 0;
  for (std::int64_t number = 0; done.next(number) && number == first;) ++first;
  if (first == file->windows) return {};
  return first;
}

std::int64_t Ledger::done_edition(const Recording& recording, std::int64_t window) {
  return database_
      .value<std::int64_t>(
          "SELECT iif(?, adapted, searched) FROM stretches JOIN files ON id = file "
          "WHERE place = ? AND content = ? AND number = ? AND system = ?",
          goal_.adapts, place_of(recording), recording.content, window, goal_.system)
      .value_or(0);
}

bool Ledger::has_searched(const Recording& recording, std::int64_t window) {
  return Ledger(database_, {goal_.system}).done_edition(recording, window) > 0;
}

std::optional<std::int64_t> Ledger::file_of(const Recording& recording) {
  const bool is_unread = recording.kind == audio::Entry::Kind::unread;
  if (recording.content.empty() && !is_unread) return {};
  auto file = file_row(database_, recording);
  if (is_unread) return file ? std::optional(file->id) : std::nullopt;
  if (!file && follow_move(database_, recording)) file = file_row(database_, recording);
  if (!file) file = {database_.insert("INSERT INTO files(place) VALUES(?)", place_of(recording))};
  if (file->content != recording.content) {
    database_.run("DELETE FROM matches WHERE file = ?", file->id);
    if (voices_) *voices_ -= std::min(*voices_, coverage(file->id).voices);
    database_.run("DELETE FROM stretches WHERE file = ?", file->id);
    database_.run("DELETE FROM waiting WHERE file = ?", file->id);
    database_.run(
        "UPDATE files SET content = ?, size = NULL, stretches = NULL, remarks = NULL WHERE id = ?",
        recording.content, file->id);
    file->stamp.reset();
  }
  if (recording.stamp && file->stamp != recording.stamp) {
    database_.run("UPDATE files SET size = ?, modified = ? WHERE id = ?",
                  recording.stamp->size_bytes, recording.stamp->modified_ns, file->id);
  }
  return file->id;
}

std::int64_t Ledger::renew(std::int64_t file, const WindowVoices& window) {
  std::int64_t searched = 0;
  std::int64_t adapted = 0;
  database_
      .query("SELECT searched, adapted FROM stretches WHERE file = ? AND number = ? AND system = ?",
             file, window.number, goal_.system)
      .next(searched, adapted);
  const std::int64_t done = goal_.adapts ? adapted : searched;
  database_.run(
      "DELETE FROM matches WHERE file = ? AND stretch = ? AND "
      "(SELECT edition FROM speakers WHERE speakers.id = speaker) > ?",
      file, window.number, done);
  const auto counted = database_.value<std::size_t>(
      "SELECT voices FROM stretches WHERE file = ? AND number = ?", file, window.number);
  voices_ = voices() + window.voices.size() - std::min(voices(), counted.value_or(0));
  database_.run("REPLACE INTO stretches VALUES(?,?,?,?,?,?,?,?,?)", file, window.number,
                goal_.system, goal_.edition, goal_.adapts ? goal_.edition : adapted, window.seconds,
                window.sides, window.allowance, window.voices.size());
  if (window.is_last) {
    database_.run("UPDATE files SET stretches = ?, remarks = ? WHERE id = ?", window.number + 1,
                  speakers::Bytes{graph::to_bytes(window.remarks)}, file);
  }
  return done;
}

void Ledger::reopen(std::int64_t file, std::int64_t window) {
  database_.run("UPDATE stretches SET searched = 0, adapted = 0 WHERE file = ? AND number = ?",
                file, window);
}

std::size_t Ledger::voices() {
  if (!voices_)
    voices_ = database_.value<std::size_t>("SELECT sum(voices) FROM stretches").value_or(0);
  return *voices_;
}

Coverage Ledger::coverage(std::int64_t file) {
  Coverage sum;
  database_
      .query(
          "SELECT sum(seconds), max(sides), sum(allowance), sum(voices) FROM stretches WHERE file "
          "= ?",
          file)
      .next(sum.seconds, sum.sides, sum.allowance, sum.voices);
  if (const auto remarks =
          database_.value<std::string>("SELECT remarks FROM files WHERE id = ?", file)) {
    sum.remarks = graph::from_bytes<std::vector<std::string>>(*remarks);
  }
  return sum;
}

}  // namespace earmark::scan
