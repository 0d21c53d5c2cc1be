#include "apps/search/scan/pass.hpp"

#include <algorithm>
#include <thread>

#include "graph/flow.hpp"

namespace earmark::scan {
namespace {

using namespace std::chrono_literals;

/// Bounds what a kill can lose, and how long other processes wait.
constexpr auto longest_transaction = 1s;
constexpr auto pause_for_others = 5ms;

}  // namespace

std::vector<speakers::Speaker> speakers_to_seek(speakers::Database& database) {
  std::vector<speakers::Speaker> all = database.speakers();
  if (all.empty()) {
    graph::fail("{}: has no speakers to look for; 'earmark enroll' adds one",
                database.path().string());
  }
  return all;
}

Goal goal_for(std::span<const speakers::Speaker> sought, const std::string& system_key,
              bool adapts) {
  return {system_key, std::ranges::max(sought, {}, &speakers::Speaker::edition).edition, adapts};
}

Pass::Pass(speakers::Database& database, const speakers::Comparer& comparer,
           speakers::Models& models, const std::string& system_key, double rate, Findings& findings,
           graph::Observer& observer)
    : database_(database),
      models_(models),
      findings_(findings),
      rate_(rate),
      sought_(speakers_to_seek(database)),
      ledger_(database, goal_for(sought_, system_key, comparer.adapts())),
      search_(database, comparer, models, sought_.size(), rate, observer) {
  database.run("UPDATE settings SET rate = ?1 WHERE rate IS NOT ?1", rate);
}

void Pass::take(std::span<Piece> pieces) {
  while (!pieces.empty()) {
    const std::size_t taken = take_some(pieces);
    for (Piece& piece : pieces.first(taken)) piece = {};
    pieces = pieces.subspan(taken);
    if (!pieces.empty()) std::this_thread::sleep_for(pause_for_others);
  }
}

std::size_t Pass::take_some(std::span<Piece> pieces) {
  speakers::Transaction transaction(database_, speakers::Transaction::Mode::write);
  if (std::ranges::any_of(pieces, [](const Piece& piece) { return piece.stretch.has_value(); })) {
    load_models();
  }
  const auto deadline = graph::Observer::Clock::now() + longest_transaction;
  const std::size_t most_candidates = std::max(16, 4 * graph::thread_count());
  std::vector<std::optional<std::int64_t>> files;
  for (const Piece& piece : pieces) {
    const auto file = files.emplace_back(ledger_.file_of(*piece.recording));
    if (piece.stretch) add_candidates(piece, *file);
    if (candidates_.size() < most_candidates) continue;
    search_candidates();
    if (graph::Observer::Clock::now() > deadline) break;
  }
  search_candidates();
  models_.save();

  std::vector<Finding> found;
  for (std::size_t i = 0; i < files.size(); ++i) found.push_back(finding_for(pieces[i], files[i]));
  transaction.commit();
  findings_.add(found, sought_.size(), rate_);
  return files.size();
}

/// Other processes may have changed or removed speakers since the last transaction.
void Pass::load_models() {
  std::vector<speakers::Speaker> speakers = database_.speakers();
  std::erase_if(speakers, [&](const auto& speaker) { return speaker.id > sought_.back().id; });
  models_.load(speakers);
}

void Pass::add_candidates(const Piece& piece, std::int64_t file) {
  const Recording& recording = *piece.recording;
  if (goal().adapts && has_outdated_updates(database_, file, recording.content)) {
    search_candidates();
    erase_outdated_updates(database_, file, recording.content);
    load_models();
  }
  const Stretch& stretch = *piece.stretch;
  const std::int64_t done_edition = ledger_.renew(file, stretch);
  for (std::int64_t number = 0; const Voice& voice : stretch.voices) {
    candidates_.push_back({&recording, &voice, file, stretch.number, number++, done_edition});
  }
}

void Pass::search_candidates() {
  search_.run(candidates_);
  candidates_.clear();
}

Finding Pass::finding_for(const Piece& piece, std::optional<std::int64_t> file) {
  Finding finding{.recording = piece.recording, .failure = piece.failure};
  const std::int64_t until = piece.stretch ? piece.stretch->number + 1 : INT64_MAX;
  if (piece.stretch) finding.until_s = static_cast<double>(until) * stretch_s;
  if (!file) return finding;
  is_reported_.resize(std::max<std::size_t>(is_reported_.size(), *file + 1));
  finding.is_repeat = is_reported_[*file];
  if (finding.is_repeat) return finding;

  finding.matches = best_matches(database_, *file, reported_stretches_, until);
  finding.was_known = !piece.stretch && reported_stretches_ == 0;
  reported_stretches_ = piece.stretch ? until : 0;
  if (!piece.stretch) {
    finding.coverage = ledger_.coverage(*file);
    is_reported_[*file] = true;
  }
  return finding;
}

}  // namespace earmark::scan
