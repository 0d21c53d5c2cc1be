#include "apps/search/speakers/listed.hpp"

#include <algorithm>

#include "nodes/export/keys.hpp"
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
  for (const lists::RecordingRow& row : lists::parse_enrolment(lists::load_list(list))) {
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
  if (!speakers.contains(speaker_)) speaker_ = exports::plain_word(speaker_);
  if (!speakers.contains(speaker_)) {
    graph::fail(
        "{}: has no speaker '{}'; name one with --rttm-speaker: {}", rttm_name_, speaker_,
        graph::suggest(speaker_, std::vector<std::string>(speakers.begin(), speakers.end())));
  }
}

Excerpts MarkedTurns::in(Excerpts wholes, const std::vector<std::string>& arguments) const {
  // It looks one ahead, to know whether the first is the only one.
  return [this, wholes = std::move(wholes), keys = exports::RecordingKeys(arguments),
          ahead = std::optional<Excerpt>(), count = 0,
          parts = std::vector<Excerpt>()]() mutable -> std::optional<Excerpt> {
    if (parts.empty()) {
      if (count == 0) ahead = wholes();
      if (!ahead) return {};
      const Excerpt whole = *std::exchange(ahead, wholes());
      const bool is_alone = ++count == 1 && !ahead;
      const std::string& path = whole.source.path;
      parts = in(whole, is_alone && files_.size() == 1 ? 0 : file_for(path, keys.of(path)));
    }
    Excerpt part = std::move(parts.front());
    parts.erase(parts.begin());
    return part;
  };
}

std::optional<std::uint32_t> MarkedTurns::file_for(const std::string& path,
                                                   const std::string& key) const {
  if (const auto file = files_.find(key)) return file;
  lists::Names names;
  names.add(path);
  if (const auto file = lists::match_names(names, files_)[0]) return file;
  // The key that it has in a walk from a folder above it.
  for (std::size_t start = 0; start < path.size();
       start = std::min(path.find('/', start), path.size()) + 1) {
    if (const auto file = files_.find(exports::key_from_name(path.substr(start)))) return file;
  }
  return {};
}

std::vector<Excerpt> MarkedTurns::in(const Excerpt& whole,
                                     std::optional<std::uint32_t> file) const {
  std::map<int, Turns> theirs;
  std::map<int, Turns> others;
  bool has_sides = false;
  if (file) {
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
    excerpt.is_trusted = true;
    if (has_sides) excerpt.source.channel = side;
    const bool is_alone_on_side = !has_sides && whole.source.channel;
    excerpt.turns = without(tidied(turns), is_alone_on_side ? Turns() : tidied(others[side]));
    if (!excerpt.turns.empty()) excerpts.push_back(std::move(excerpt));
  }
  if (excerpts.empty()) {
    std::string& fault = excerpts.emplace_back(whole).source.fault;
    const std::string why =
        file ? "" : fmt::format(": no file id fits it, and the first is '{}'", files_[0]);
    if (fault.empty())
      fault = fmt::format("{} gives '{}' no turn in it{}", rttm_name_, speaker_, why);
  }
  return excerpts;
}

}  // namespace earmark::speakers
