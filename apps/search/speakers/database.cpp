#include "apps/search/speakers/database.hpp"

#include <fcntl.h>

#include <cstring>

#include "apps/search/speakers/names.hpp"
#include "apps/search/speakers/schema.hpp"
#include "graph/checksum.hpp"
#include "graph/error.hpp"
#include "graph/failure.hpp"
#include "graph/hash.hpp"
#include "nodes/audio/blob.hpp"
#include "nodes/loading.hpp"

namespace earmark::speakers {
namespace {

constexpr std::int64_t application_id = 0x45524d4b;  // "ERMK"
constexpr graph::ChecksummedFormat value_format{"value", 1};

/// The checksum of release 0.1's starter system. Today's makes the same voiceprints, and is safer.
constexpr std::string_view first_starter = "f9c798cacb8c16b7575ddd288670345f";

bool is_blank(Connection& connection) {
  return connection.value<int>("SELECT count(*) FROM sqlite_schema") == 0 &&
         connection.value<int>("PRAGMA application_id") == 0;
}

std::string_view checksum_of(std::string_view system) {
  return system.substr(system.size() - std::min(system.size(), graph::hash_length));
}

void keep_system(Connection& connection, const graph::System& system) {
  const std::string bytes = graph::system_to_bytes(system);
  connection.run("REPLACE INTO system(rowid, checksum, bytes) VALUES(1, ?, ?)", checksum_of(bytes),
                 Bytes{bytes});
}

std::string print_fingerprint_of(Connection& connection) {
  return connection.value<std::string>("SELECT print_fingerprint FROM settings").value_or("");
}

[[noreturn]] void fail_as_missing(const std::filesystem::path& path) {
  graph::fail("{}: there is no such database; 'earmark enroll' makes one, and --db names another",
              path.string());
}

const std::filesystem::path& existing(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) fail_as_missing(path);
  if (!is_regular_file(path)) graph::fail("{}: is not a file; check --db", path.string());
  return path;
}

}  // namespace

Database::Database(const std::filesystem::path& path) : Connection(existing(path)) {
  if (is_blank(*this)) fail_as_missing(path);
  if (value<std::int64_t>("PRAGMA application_id") != application_id) {
    graph::fail("{}: is another program's database; check --db", path.string());
  }
  const std::int64_t version = version_of(*this);
  if (version > schema_version) {
    graph::fail(
        "{}: has database format {}, but this earmark reads up to format {}; use a newer "
        "earmark",
        path.string(), version, schema_version);
  }
  print_fingerprint_ = print_fingerprint_of(*this);
  if (version == schema_version) return;
  const bool is_copy = copy_to_memory_if_read_only();
  Transaction transaction(*this, Transaction::Mode::write);
  upgrade(*this);
  transaction.commit();
  if (is_copy) run_script("PRAGMA query_only = ON");
}

bool Database::exists(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path)) return false;
  Connection connection(existing(path));
  return !is_blank(connection);
}

void Database::create(const std::filesystem::path& path, const graph::System& system) {
  if (!audio::Descriptor(open(path.c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0600))) {
    graph::fail("cannot write {}: {}", path.string(), std::strerror(errno));
  }
  Connection connection(path);
  if (!is_blank(connection)) return;
  using std::filesystem::perms;
  permissions(path, perms::owner_read | perms::owner_write);
  connection.run_script("PRAGMA page_size = 16384");
  Transaction transaction(connection, Transaction::Mode::write);
  if (!is_blank(connection)) return;
  connection.run_script(fmt::format("PRAGMA application_id = {}", application_id));
  upgrade(connection);
  connection.run("INSERT INTO settings(print_fingerprint) VALUES(?)",
                 system.snapshot_fingerprint());
  keep_system(connection, system);
  transaction.commit();
}

graph::System Database::system(const std::string& path, std::span<const std::string> overrides) {
  graph::System system;
  if (path.empty()) {
    Rows rows = query("SELECT bytes FROM system");
    std::string_view bytes;
    rows.next(bytes);
    const bool is_outdated = checksum_of(bytes) == first_starter;
    if (is_outdated) system = load_system("");
    if (!is_outdated || !fits(system))
      system = read_system(bytes, "the system in " + this->path().string());
  } else {
    system = load_system(path);
  }
  system = graph::with_overrides(system, standard_nodes(), overrides);
  check_fits(system, path.empty() ? "the system with this --set" : path);
  return system;
}

bool Database::fits(const graph::System& system) const {
  return print_fingerprint_ == system.snapshot_fingerprint();
}

void Database::check_unchanged() {
  if (print_fingerprint_of(*this) == print_fingerprint_) return;
  throw graph::RunFault(path().string() +
                        ": it was moved to another system meanwhile; start again");
}

void Database::check_fits(const graph::System& system, std::string_view name) {
  if (!fits(system)) {
    graph::fail(
        "{}: its speakers were enrolled with another system, and {} is incompatible with it; "
        "leave out --system and --set to use the database's own, or move them over with 'earmark "
        "speakers use'",
        path().string(), name);
  }
}

void Database::adopt(const graph::System& system) {
  keep_system(*this, system);
  print_fingerprint_ = system.snapshot_fingerprint();
  run("UPDATE settings SET print_fingerprint = ?", print_fingerprint_);
}

std::vector<Speaker> Database::speakers() {
  std::vector<Speaker> all;
  Rows rows = query("SELECT id, name, gender, edition, revision FROM speakers ORDER BY id");
  for (Speaker one; rows.next(one.id, one.name, one.gender, one.edition, one.revision);) {
    all.push_back(one);
  }
  return all;
}

std::optional<Speaker> Database::find(const std::string& name) {
  // Format 1 may hold two names that are now one, and those stay apart.
  const std::string tidy = normalised_name(name).value_or(name);
  Speaker one;
  Rows rows = query(
      "SELECT id, name, gender, edition, revision FROM speakers WHERE name IN (?1, ?2) ORDER BY "
      "name != ?1",
      name, tidy);
  if (!rows.next(one.id, one.name, one.gender, one.edition, one.revision)) return {};
  return one;
}

Speaker Database::speaker(const std::string& name) {
  if (auto found = find(name)) return *found;
  std::vector<std::string> names;
  for (const Speaker& known : speakers()) names.push_back(known.name);
  graph::fail("{}: has no speaker named '{}'; {}", path().string(), name,
              names.empty() ? "'earmark enroll' adds one" : graph::suggest(name, names));
}

Speaker Database::add_speaker(const std::string& name, const std::string& gender) {
  return {insert("INSERT INTO speakers(name, gender) VALUES(?, ?)", name, gender), name, gender};
}

std::int64_t Database::edition() {
  return value<std::int64_t>("SELECT edition FROM settings").value_or(0);
}

void Database::renew_search(Speaker& speaker) {
  run("UPDATE settings SET edition = edition + 1");
  speaker.edition = edition();
  run("UPDATE speakers SET edition = ? WHERE id = ?", speaker.edition, speaker.id);
}

void Database::renew_all_searches() {
  Transaction transaction(*this, Transaction::Mode::write);
  for (Speaker& speaker : speakers()) renew_search(speaker);
  transaction.commit();
}

void Database::revise(Speaker& speaker) {
  run("UPDATE speakers SET revision = ? WHERE id = ?", ++speaker.revision, speaker.id);
  run("DELETE FROM states WHERE speaker = ?", speaker.id);
}

std::string Database::with_checksum(std::string_view bytes) { return value_format.wrap(bytes); }

std::string_view Database::verified(std::string_view stored) const {
  return value_format.unwrap(stored, "a voiceprint in " + path().string());
}

}  // namespace earmark::speakers
