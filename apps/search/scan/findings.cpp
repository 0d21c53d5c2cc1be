#include "apps/search/scan/findings.hpp"

#include <cmath>

#include "graph/hash.hpp"

namespace earmark::scan {

namespace {

std::vector<Hit> turns_of(std::span<const speakers::Match> matches, std::size_t speakers,
                          const graph::SearchOptions& rates, Tally& tally) {
  std::vector<Hit> turns;
  for (const speakers::Match& match : matches) {
    const scoring::Verdict decision = match.decision(speakers, rates);
    if (decision == scoring::Verdict::no_match) continue;
    ++(decision == scoring::Verdict::match ? tally.matches : tally.unsure);
    for (const diarization::Turn& turn : match.origin.turns) {
      turns.push_back(
          {match.name, match.origin.side, turn.start_s, turn.end_s, match.score, decision});
    }
  }
  return turns;
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
  for (const auto count : {&Tally::searched, &Tally::known, &Tally::silent, &Tally::skipped,
                           &Tally::failed, &Tally::matched, &Tally::matches, &Tally::unsure}) {
    this->*count += other.*count;
  }
  seconds += other.seconds;
  expected_false += other.expected_false;
  return *this;
}

std::vector<std::string> Tally::summary() const {
  using graph::counted;
  std::string files = fmt::format("Searched {} ({})", counted(searched, "recording"),
                                  seconds < 3600 ? fmt::format("{:.1f} minutes", seconds / 60)
                                                 : fmt::format("{:.1f} hours", seconds / 3600));
  if (known > 0) files += fmt::format(", {} of them in earlier scans", known);
  if (silent > 0) files += fmt::format("; {} had no speech", silent);
  if (skipped > 0) files += "; skipped " + counted(skipped, "other file");
  if (failed > 0) files += fmt::format("; {} failed", failed);
  std::string found = "Found no match";
  if (matches > 0) {
    const double expected = std::min(expected_false, static_cast<double>(matches));
    found =
        fmt::format("Found {} in {}; expect up to about {:.{}f} of them to be false",
                    counted(matches, "match", "matches"), counted(matched, "recording"), expected,
                    expected < 1    ? 2
                    : expected < 10 ? 1
                                    : 0);
  }
  std::vector<std::string> sentences{files, found};
  if (unsure > 0) {
    sentences.push_back(counted(unsure, "other voice") +
                        " fell just short; 'earmark speakers doubtful' lists them for review");
  }
  return sentences;
}

Findings::Findings(HitFormat format, Keep keep, std::function<void(std::string_view)> write,
                   graph::Observer& observer)
    : format_(std::move(format)), keep_(keep), write_(std::move(write)), observer_(observer) {
  write_(format_.header());
}

void Findings::add(std::span<const Finding> found, std::size_t speakers,
                   const graph::SearchOptions& rates) {
  std::string lines;
  for (const Finding& finding : found) {
    if (finding.is_repeat) continue;
    if (finding.recording->kind != audio::Entry::Kind::skipped) {
      format_.meet(finding.recording->path);
    }
    std::vector<Hit> turns = turns_of(finding.matches, speakers, rates, current_.tally);
    for (Hit& hit : joiner_.add(std::move(turns), finding.until_s.value_or(HUGE_VAL))) {
      const std::string line = format_.line(finding.recording->path, hit);
      if (is_new(line)) lines += line;
      if (keep_ != Keep::nothing) current_.hits.push_back(std::move(hit));
    }
    if (!finding.until_s) finish(finding, rates.false_alarm_rate);
  }
  if (!lines.empty()) write_(lines);
}

void Findings::finish(const Finding& finding, double rate) {
  const Recording& recording = *finding.recording;
  FileResult result = std::exchange(current_, {});
  result.path = recording.path;
  result.location = recording.location;
  result.file = finding.file;
  result.sides = finding.coverage.sides;
  Tally& tally = result.tally;
  tally.matched = tally.matches > 0 ? 1 : 0;
  tally.seconds = finding.coverage.seconds;
  tally.expected_false = finding.coverage.allowance * rate;
  if (!finding.failure.empty()) {
    tally.failed = 1;
    result.failure = graph::about(result.path, finding.failure);
    if (is_new(result.failure)) observer_.failure(result.path, finding.failure);
  } else if (recording.kind == audio::Entry::Kind::skipped) {
    tally.skipped = 1;
  } else {
    tally.searched = 1;
    tally.known = finding.was_known ? 1 : 0;
    tally.silent = finding.coverage.voices == 0 ? 1 : 0;
  }
  for (const std::string& remark : finding.coverage.remarks) {
    const std::string message = graph::about(result.path, remark);
    if (is_new(message)) observer_.note(message);
  }

  if (keep_ == Keep::latest) {
    const auto [position, is_first] = positions_.try_emplace(result.path, results_.size());
    if (is_first) results_.emplace_back();
    FileResult& kept = results_[position->second];
    if (!is_first) tally.known = std::min(tally.known, kept.tally.known);
    kept = std::move(result);
  } else if (keep_ == Keep::hits_and_failures && (!result.hits.empty() || tally.failed > 0)) {
    results_.push_back(std::move(result));
  } else {
    not_kept_ += tally;
  }
}

void Findings::refresh(speakers::Database& database) {
  speakers::Transaction reading(database, speakers::Transaction::Mode::read);
  const std::size_t speakers = database.speakers().size();
  const graph::SearchOptions rates = last_rates(database);
  for (FileResult& result : results_) {
    std::vector<speakers::Match> matches = best_matches(database, result.file, 0, INT64_MAX);
    std::erase_if(matches,
                  [&](const auto& match) { return match.origin.location != result.location; });
    Tally& tally = result.tally;
    tally.matches = tally.unsure = 0;
    result.hits = HitJoiner().add(turns_of(matches, speakers, rates, tally), HUGE_VAL);
    tally.matched = tally.matches > 0 ? 1 : 0;
  }
  reading.commit();
  std::erase_if(results_, [](const FileResult& result) {
    return result.hits.empty() && is_gone(result.location);
  });
  positions_.clear();
  for (std::size_t i = 0; i < results_.size(); ++i) positions_[results_[i].path] = i;
}

bool Findings::is_new(const std::string& text) {
  return keep_ != Keep::latest || written_.insert(graph::hash_bytes(text)).second;
}

Tally Findings::tally() const {
  Tally sum = not_kept_;
  for (const FileResult& result : results_) sum += result.tally;
  return sum;
}

std::string Findings::text() const {
  std::string lines = format_.header();
  for (const FileResult& result : results_) {
    for (const Hit& hit : result.hits) lines += format_.line(result.path, hit);
  }
  return lines;
}

}  // namespace earmark::scan
