#include "apps/search/speakers/listed.hpp"

#include <algorithm>

#include "nodes/lists/segment_table.hpp"

namespace earmark::speakers {
namespace {

std::vector<graph::Segment> listed_segments(const std::filesystem::path& list,
                                            const lists::AudioAccess& access) {
  if (lists::lower_case(list.extension().string()) != ".trn") {
    return lists::load_recordings(list, access);
  }
  lists::SegmentTable table(access);
  std::vector<graph::Segment> segments;
  for (const lists::Recording& row : lists::parse_enrolment(lists::load_list(list))) {
    segments.push_back(table.resolve(row, list));
    segments.back().labels = row.labels;
  }
  return segments;
}

}  // namespace

std::vector<Excerpt> listed_excerpts(const std::filesystem::path& list,
                                     const lists::AudioAccess& access, const std::string& name) {
  std::vector<Excerpt> enrolments;
  for (const graph::Segment& segment : listed_segments(list, access)) {
    std::string speaker = graph::label(segment.labels, "speaker");
    if (speaker.empty()) speaker = name;
    if (speaker.empty()) {
      graph::fail("{}: names no speaker for {}; add a speaker column, or give a NAME",
                  list.string(), segment.name);
    }
    if (!name.empty() && speaker != name) continue;
    const auto& source = std::any_cast<const audio::Source&>(segment.source);
    enrolments.push_back({source,
                          source.is_command ? "" : source.path,
                          {},
                          speaker,
                          graph::label(segment.labels, "gender")});
  }
  if (enrolments.empty()) {
    graph::fail("{}: has no recording of '{}'; leave out the NAME to enrol all its speakers",
                list.string(), name);
  }
  std::ranges::stable_sort(enrolments, {}, &Excerpt::speaker);
  return enrolments;
}

Excerpts one_by_one(std::vector<Excerpt> all, graph::Observer& observer) {
  return
      [all = std::move(all), &observer, next = std::size_t{0}]() mutable -> std::optional<Excerpt> {
        if (next == all.size()) return {};
        observer.progress("recordings", next + 1, all.size());
        return std::move(all[next++]);
      };
}

MarkedTurns::MarkedTurns(const std::filesystem::path& rttm, std::string speaker)
    : rttm_name_(rttm.string()), speaker_(std::move(speaker)) {
  std::set<std::string> speakers;
  for (const lists::SpeakerTurn& turn : lists::parse_rttm(lists::load_list(rttm))) {
    const std::uint32_t file = files_.add(turn.file);
    turns_.resize(files_.size());
    turns_[file].push_back(turn);
    speakers.insert(turn.speaker);
  }
  if (!speakers.contains(speaker_)) {
    graph::fail(
        "{}: has no speaker '{}'; name one with --rttm-speaker: {}", rttm_name_, speaker_,
        graph::suggest(speaker_, std::vector<std::string>(speakers.begin(), speakers.end())));
  }
}

Excerpts MarkedTurns::in(Excerpts wholes) const {
  return [this, wholes = std::move(wholes),
          parts = std::vector<Excerpt>()]() mutable -> std::optional<Excerpt> {
    if (parts.empty()) {
      const std::optional<Excerpt> whole = wholes();
      if (!whole) return {};
      parts = in(*whole);
    }
    Excerpt part = std::move(parts.front());
    parts.erase(parts.begin());
    return part;
  };
}

std::vector<Excerpt> MarkedTurns::in(const Excerpt& whole) const {
  lists::Names path;
  path.add(whole.source.path);
  std::map<int, Turns> theirs;
  std::map<int, Turns> others;
  bool has_sides = false;
  if (const auto file = lists::match_names(path, files_)[0]) {
    for (const lists::SpeakerTurn& turn : turns_[*file]) {
      (turn.speaker == speaker_ ? theirs : others)[turn.channel].push_back(
          {turn.start_s, turn.end_s});
      has_sides |= turn.channel > 0;
    }
  }
  std::vector<Excerpt> excerpts;
  for (const auto& [side, turns] : theirs) {
    // Channel 1 throughout is how RTTM is written for any audio, so it names no side.
    if (has_sides && whole.source.channel.value_or(side) != side) continue;
    Excerpt excerpt = whole;
    if (has_sides) excerpt.source.channel = side;
    const bool is_alone_on_side = !has_sides && whole.source.channel;
    excerpt.turns = without(tidied(turns), is_alone_on_side ? Turns() : tidied(others[side]));
    if (!excerpt.turns.empty()) excerpts.push_back(std::move(excerpt));
  }
  if (excerpts.empty()) {
    std::string& fault = excerpts.emplace_back(whole).source.fault;
    if (fault.empty()) fault = fmt::format("{} gives '{}' no turn in it", rttm_name_, speaker_);
  }
  return excerpts;
}

}  // namespace earmark::speakers
