#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

namespace earmark::speakers {

class Connection;

/// Binds as a blob; plain strings bind as text.
/// It is not copied, so it must last until the statement has ended.
struct Bytes {
  std::string_view view;
};

/// A running statement. An empty optional is NULL.
class Rows {
 public:
  Rows(const Connection& connection, sqlite3_stmt* statement, const auto&... parameters)
      : connection_(connection), statement_(statement) {
    [[maybe_unused]] int position = 0;
    (bind(++position, parameters), ...);
  }
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  ~Rows();

  /// Reads the next row's columns, if there is a row. A string_view lasts until the next call.
  bool next(auto&... columns) {
    if (!step()) return false;
    [[maybe_unused]] int position = 0;
    (read(position++, columns), ...);
    return true;
  }

 private:
  bool step();
  bool is_null(int position) const;

  void bind(int position, std::int64_t value);
  void bind(int position, double value);
  void bind(int position, std::string_view text);
  void bind(int position, Bytes bytes);
  template <class T>
  void bind(int position, T value) requires std::is_integral_v<T> || std::is_enum_v<T> {
    bind(position, static_cast<std::int64_t>(value));
  }
  template <class T>
  void bind(int position, const std::optional<T>& value) {
    if (value) bind(position, *value);
  }

  void read(int position, std::int64_t& value) const;
  void read(int position, double& value) const;
  void read(int position, std::string_view& bytes) const;
  void read(int position, std::string& bytes) const;
  template <class T>
  void read(int position, T& value) const requires std::is_integral_v<T> || std::is_enum_v<T> {
    std::int64_t stored = 0;
    read(position, stored);
    value = static_cast<T>(stored);
  }
  template <class T>
  void read(int position, std::optional<T>& value) const {
    value.reset();
    if (!is_null(position)) read(position, value.emplace());
  }

  const Connection& connection_;
  sqlite3_stmt* statement_;
};

/// An existing SQLite file, for one thread at a time. It waits for other processes' locks, and
/// overwrites what it deletes. Errors name the file, the cause and the way out.
class Connection {
 public:
  explicit Connection(std::filesystem::path path);
  Connection(Connection&&) = default;
  Connection& operator=(Connection&&) = default;
  virtual ~Connection() = default;

  const std::filesystem::path& path() const { return path_; }

  /// `sql` is a literal, which is compiled once. Two runs of it must not overlap.
  Rows query(const char* sql, const auto&... parameters) {
    return Rows(*this, compiled(sql), parameters...);
  }
  void run(const char* sql, const auto&... parameters) { query(sql, parameters...).next(); }
  /// The first column of the first row.
  template <class T>
  std::optional<T> value(const char* sql, const auto&... parameters) {
    std::optional<T> found;
    query(sql, parameters...).next(found);
    return found;
  }
  /// The new row's id.
  std::int64_t insert(const char* sql, const auto&... parameters) {
    run(sql, parameters...);
    return last_id();
  }
  void run_script(const std::string& statements);

  /// Throws for any of SQLite's result codes but success.
  void check(int result) const;

 protected:
  /// For a file that cannot be written: goes on with a copy of it in memory, and returns true.
  bool copy_to_memory_if_read_only();

 private:
  friend class Transaction;
  /// Starts each transaction, and throws if another process has made this one's work invalid.
  virtual void check_unchanged() {}
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  sqlite3_stmt* compiled(const char* sql);
  std::int64_t last_id() const;

  std::filesystem::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<const char*, Statement> statements_;
};

/// Whether `path` is the database or its journal. A walk must leave those unopened, since closing a
/// file drops all the locks that the process holds on it.
bool is_file_of(const std::filesystem::path& database, const std::string& path);

/// Rolls back unless it is committed. One that writes shuts out other writers from its start, so
/// what it has read stays true.
class Transaction {
 public:
  enum class Mode { read, write };

  Transaction(Connection& connection, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Connection& connection_;
};

}  // namespace earmark::speakers
