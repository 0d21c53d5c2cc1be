#include "apps/search/scan/waiting.hpp"

#include "apps/search/speakers/cohort.hpp"

namespace earmark::scan {
namespace {

constexpr std::size_t windows_per_retry = 32;
constexpr std::size_t windows_kept_between_scans = 100;

}  // namespace

void record_waiting(speakers::Database& database, std::int64_t file, const Arrival& arrival,
                    bool lacks_neighbours, std::size_t voices_to_wait) {
  const std::int64_t number = arrival.window.value().number;
  if (!lacks_neighbours) {
    return database.run("DELETE FROM waiting WHERE file = ? AND number = ?", file, number);
  }
  const Recording& recording = *arrival.recording;
  const std::int64_t met = speakers::voices_met(database);
  const std::string bytes = speakers::Database::with_checksum(graph::to_bytes(
      recording.path, recording.location, recording.side, recording.content, arrival.window));
  database.run(
      "INSERT INTO waiting(file, number, first, last, bytes) VALUES(?1, ?2, ?3, ?3, ?4) "
      "ON CONFLICT DO UPDATE SET last = ?3",
      file, number, met, speakers::Bytes{bytes});
  database.run("DELETE FROM waiting WHERE file = ? AND number = ? AND last - first >= ?", file,
               number, voices_to_wait);
}

bool is_waiting(speakers::Database& database, std::int64_t file) {
  return database.value<int>("SELECT 1 FROM waiting WHERE file = ?", file).has_value();
}

std::vector<Arrival> windows_to_retry(speakers::Database& database, Ledger& ledger) {
  std::vector<Arrival> arrivals;
  std::vector<std::int64_t> outdated;
  {
    speakers::Rows rows = database.query(
        "SELECT id, bytes FROM waiting WHERE last != (SELECT voices_met FROM settings) ORDER BY "
        "id");
    std::int64_t id = 0;
    for (std::string_view stored; arrivals.size() < windows_per_retry && rows.next(id, stored);) {
      const auto recording = std::make_shared<Recording>();
      Arrival arrival{recording};
      graph::ByteReader(database.verified(stored))(recording->path, recording->location,
                                                   recording->side, recording->content,
                                                   arrival.window);
      if (ledger.has_searched(*recording, arrival.window.value().number)) {
        arrivals.push_back(std::move(arrival));
      } else {
        outdated.push_back(id);
      }
    }
  }
  for (const std::int64_t id : outdated) database.run("DELETE FROM waiting WHERE id = ?", id);
  return arrivals;
}

void trim_waiting(speakers::Database& database) {
  const auto last_dropped = database.value<std::int64_t>(
      "SELECT id FROM waiting ORDER BY id DESC LIMIT 1 OFFSET ?", windows_kept_between_scans);
  if (last_dropped) database.run("DELETE FROM waiting WHERE id <= ?", *last_dropped);
}

}  // namespace earmark::scan
