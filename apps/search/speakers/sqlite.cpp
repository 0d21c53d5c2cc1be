#include "apps/search/speakers/sqlite.hpp"

#include <sqlite3.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "graph/error.hpp"
#include "graph/files.hpp"

namespace earmark::speakers {
namespace {

/// SQLite's own handler backs off to 100 ms, and so would miss the gaps between a scan's commits.
int wait_for_lock(void* /*context*/, int attempts) {
  using namespace std::chrono_literals;
  constexpr auto pause = 2ms;
  std::this_thread::sleep_for(pause);
  return attempts * pause < 10min ? 1 : 0;
}

/// SQLite's own file system, but for one thing: a rollback journal holds the pages that a
/// transaction changed, so it is overwritten before its blocks are freed.
const char* erasing_file_system() {
  static sqlite3_vfs* const usual = sqlite3_vfs_find(nullptr);
  static sqlite3_vfs erasing = [] {
    sqlite3_vfs made = *usual;
    made.zName = "earmark";
    made.xDelete = [](sqlite3_vfs* /*self*/, const char* path, int syncs_folder) {
      // Without its header the journal is void, so a crash cannot replay half of it.
      constexpr std::size_t header_bytes = 28;
      if (std::string_view(path).ends_with("-journal") &&
          graph::zero_file(path, header_bytes, graph::Sync::now)) {
        graph::zero_file(path, SIZE_MAX, graph::Sync::now);
      }
      return usual->xDelete(usual, path, syncs_folder);
    };
    return made;
  }();
  [[maybe_unused]] static const int registered = sqlite3_vfs_register(&erasing, 0);
  return erasing.zName;
}

/// SQLite takes a null pointer for NULL.
const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

}  // namespace

Rows::~Rows() {
  sqlite3_reset(statement_);
  sqlite3_clear_bindings(statement_);
}

bool Rows::step() {
  const int result = sqlite3_step(statement_);
  if (result != SQLITE_ROW && result != SQLITE_DONE) connection_.check(result);
  return result == SQLITE_ROW;
}

bool Rows::is_null(int position) const {
  return sqlite3_column_type(statement_, position) == SQLITE_NULL;
}

void Rows::bind(int position, std::int64_t value) {
  connection_.check(sqlite3_bind_int64(statement_, position, value));
}

void Rows::bind(int position, double value) {
  connection_.check(sqlite3_bind_double(statement_, position, value));
}

void Rows::bind(int position, std::string_view text) {
  connection_.check(sqlite3_bind_text64(statement_, position, data_of(text), text.size(),
                                        SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Rows::bind(int position, Bytes bytes) {
  connection_.check(sqlite3_bind_blob64(statement_, position, data_of(bytes.view),
                                        bytes.view.size(), SQLITE_STATIC));
}

void Rows::read(int position, std::int64_t& value) const {
  value = sqlite3_column_int64(statement_, position);
}

void Rows::read(int position, double& value) const {
  value = sqlite3_column_double(statement_, position);
}

void Rows::read(int position, std::string_view& bytes) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, position));
  bytes = {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, position))};
}

void Rows::read(int position, std::string& bytes) const {
  std::string_view view;
  read(position, view);
  bytes = view;
}

Connection::Connection(std::filesystem::path path)
    : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  sqlite3* handle = nullptr;
  // An absolute path is never taken for ":memory:" or a URI.
  const int result =
      sqlite3_open_v2(absolute(path_).c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                      erasing_file_system());
  handle_.reset(handle);
  check(result);
  sqlite3_busy_handler(handle, wait_for_lock, nullptr);
  run_script("PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF");
  // Most pages hold voiceprints, which are not read twice.
  run_script("PRAGMA cache_size = -768");
  // Writing changed pages before the commit waits for the disk, and locks out every reader.
  run_script("PRAGMA cache_spill = 500");
}

void Connection::run_script(const std::string& statements) {
  check(sqlite3_exec(handle_.get(), statements.c_str(), nullptr, nullptr, nullptr));
}

bool Connection::copy_to_memory_if_read_only() {
  const bool has_room_for_journal = access(absolute(path_).parent_path().c_str(), W_OK) == 0;
  if (sqlite3_db_readonly(handle_.get(), "main") == 0 && has_room_for_journal) return false;
  sqlite3_int64 size = 0;
  unsigned char* bytes = sqlite3_serialize(handle_.get(), "main", &size, 0);
  if (bytes == nullptr) throw std::bad_alloc();
  check(sqlite3_deserialize(handle_.get(), "main", bytes, size, size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  return true;
}

sqlite3_stmt* Connection::compiled(const char* sql) {
  if (const auto known = statements_.find(sql); known != statements_.end()) {
    return known->second.get();
  }
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql, -1, &statement, nullptr));
  statements_.emplace(sql, Statement(statement, sqlite3_finalize));
  return statement;
}

std::int64_t Connection::last_id() const { return sqlite3_last_insert_rowid(handle_.get()); }

void Connection::check(int result) const {
  if (result == SQLITE_OK) return;
  const std::string name = path_.string();
  const char* cause = sqlite3_errmsg(handle_.get());
  switch (result == SQLITE_IOERR ? sqlite3_extended_errcode(handle_.get()) : result) {
    case SQLITE_NOTADB:
      graph::fail("{}: is not an earmark database, or its start is damaged; check --db", name);
    case SQLITE_FULL:
    case SQLITE_IOERR_WRITE:
    case SQLITE_IOERR_FSYNC:
    case SQLITE_IOERR_TRUNCATE:
      graph::fail(
          "{}: {}; what was saved before is safe, so make room on the disk and run the same "
          "command again",
          name, cause);
    case SQLITE_IOERR_LOCK:
    case SQLITE_IOERR_RDLOCK:
    case SQLITE_IOERR_UNLOCK:
    case SQLITE_IOERR_CHECKRESERVEDLOCK:
      graph::fail(
          "{}: cannot be locked, as on some network file systems; keep it on a local disk, or "
          "mount this one with locking",
          name);
    case SQLITE_TOOBIG:
      graph::fail("{}: SQLite cannot store an item of over {} MB; use a smaller system", name,
                  sqlite3_limit(handle_.get(), SQLITE_LIMIT_LENGTH, -1) / 1'000'000);
    case SQLITE_BUSY:
      graph::fail(
          "{}: another program has kept it locked for ten minutes, or its network file system "
          "grants no locks; try again later, or keep it on a local disk",
          name);
    case SQLITE_CANTOPEN:
    case SQLITE_READONLY:
    case SQLITE_PERM:
      graph::fail("{}: {}; check the permissions of the file and its folder", name, cause);
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
      graph::fail("{}: is damaged ({}); restore a copy, or enrol into a new file", name, cause);
    default:
      graph::fail("{}: {}", name, cause);
  }
}

bool is_file_of(const std::filesystem::path& database, const std::string& path) {
  constexpr std::string_view journal = "-journal";
  const std::size_t length = path.size() - (path.ends_with(journal) ? journal.size() : 0);
  std::error_code absent;
  return equivalent(std::filesystem::path(path.substr(0, length)), database, absent);
}

Transaction::Transaction(Connection& connection, Mode mode) : connection_(connection) {
  connection.run(mode == Mode::write ? "BEGIN IMMEDIATE" : "BEGIN");
  try {
    connection.check_unchanged();
  } catch (...) {
    connection.run("ROLLBACK");
    throw;
  }
}

Transaction::~Transaction() {
  sqlite3* handle = connection_.handle_.get();
  if (sqlite3_get_autocommit(handle) == 0) {
    sqlite3_exec(handle, "ROLLBACK", nullptr, nullptr, nullptr);
  }
}

void Transaction::commit() { connection_.run("COMMIT"); }

}  // namespace earmark::speakers
