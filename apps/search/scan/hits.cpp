#include "apps/search/scan/hits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "nodes/audio/source.hpp"

namespace earmark::scan {
namespace {

constexpr double longest_gap_s = 2;

}  // namespace

std::vector<Hit> HitJoiner::add(std::vector<Hit> turns, double until_s) {
  std::ranges::sort(turns, {}, [](const Hit& turn) { return std::pair(turn.start_s, turn.side); });
  for (Hit& turn : turns) {
    const auto last = std::find_if(open_.rbegin(), open_.rend(),
                                   [&](const Hit& hit) { return hit.side == turn.side; });
    if (last == open_.rend() || last->speaker != turn.speaker || last->decision != turn.decision ||
        turn.start_s - last->end_s >= longest_gap_s) {
      open_.push_back(std::move(turn));
      continue;
    }
    last->end_s = turn.end_s;
    last->score = std::max(last->score, turn.score);
  }
  const auto first_open = std::ranges::find_if(
      open_, [&](const Hit& hit) { return until_s - hit.end_s < longest_gap_s; });
  std::vector<Hit> closed(open_.begin(), first_open);
  open_.erase(open_.begin(), first_open);
  return closed;
}

HitFormat::HitFormat(Kind kind, bool shows_unsure, const std::vector<std::string>& arguments)
    : kind_(kind),
      shows_unsure_(shows_unsure),
      records_({"speaker", "path", "side", "start", "end", "score", "decision"},
               kind == Kind::json),
      keys_(arguments) {}

void HitFormat::meet(const std::string& path) {
  if (kind_ == Kind::rttm) keys_.of(path);
}

std::string HitFormat::header() const { return kind_ == Kind::rttm ? "" : records_.header(); }

std::string HitFormat::line(const std::string& path, const Hit& hit) const {
  if (hit.decision != scoring::Verdict::match && !shows_unsure_) return "";
  if (kind_ == Kind::rttm) {
    return fmt::format("SPEAKER {} {} {:.2f} {:.2f} <NA> <NA> {} <NA> <NA>\n", keys_.of(path),
                       hit.side + 1, hit.start_s, hit.end_s - hit.start_s,
                       exports::plain_word(hit.speaker));
  }
  return records_.line({hit.speaker, path, audio::side_name(hit.side),
                        speakers::seconds_field(hit.start_s), speakers::seconds_field(hit.end_s),
                        hit.score, std::string(name_of(hit.decision))});
}

}  // namespace earmark::scan
