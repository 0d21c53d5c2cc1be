#include "nodes/lists/segment_table.hpp"

#include "graph/error.hpp"
#include "nodes/audio/source.hpp"
#include "nodes/lists/kaldi_folder.hpp"

namespace earmark::lists {
namespace {

const audio::Source& source_of(const graph::Segment& segment) {
  return std::any_cast<const audio::Source&>(segment.source);
}

}  // namespace

std::string place_of(const graph::Segment& segment) {
  const audio::Source& source = source_of(segment);
  return fmt::format("{} {} {} {}", source.channel.value_or(-1), source.start_s,
                     source.end_s.value_or(-1), source.path);
}

const std::string& fault_of(const graph::Segment& segment) { return source_of(segment).fault; }

SegmentTable::SegmentTable(const AudioAccess& access) : access_(access), finder_(access.folder) {
  if (!access.folder.empty() && !is_directory(access.folder)) {
    graph::fail("{}: is not a folder; --audio names the folder that holds the audio",
                access.folder.string());
  }
}

const SegmentTable::Utterances& SegmentTable::utterances_in(const std::filesystem::path& folder) {
  const auto [entry, is_new] = kaldi_folders_.try_emplace(folder.native());
  Utterances& utterances = entry->second;
  std::error_code unreadable;
  if (is_new && exists(folder / "wav.scp", unreadable)) {
    const auto load = [&](const char* name) {
      return exists(folder / name) ? load_list(folder / name) : ListText();
    };
    utterances.recordings = parse_kaldi_folder(
        {load("wav.scp"), load("segments"), load("utt2spk"), load("spk2utt"), load("spk2gender")});
    for (const RecordingRow& recording : utterances.recordings)
      utterances.ids.add(recording.utterance);
  }
  return utterances;
}

const std::vector<RecordingRow>* SegmentTable::kaldi_recordings(const std::filesystem::path& list) {
  const bool is_folder = is_directory(list);
  if (!is_folder && list.filename() != "wav.scp") return nullptr;
  const auto& recordings = utterances_in(is_folder ? list : list.parent_path()).recordings;
  if (recordings.empty()) {
    graph::fail("{}: expected a list, or a Kaldi data folder with a wav.scp", list.string());
  }
  return &recordings;
}

graph::Segment SegmentTable::locate(const RecordingRow& row, const std::filesystem::path& folder) {
  audio::Source source{.path = row.path, .start_s = row.start_s, .end_s = row.end_s};
  if (row.side != Side::unnamed) source.channel = static_cast<int>(row.side);
  if (!row.is_command) {
    // Kaldi's own paths are relative to where it is run.
    FoundAudio found = row.utterance.empty() ? finder_.find(row.path, {folder})
                                             : finder_.find(row.path, {folder, "."});
    source.path = std::move(found.path);
    source.fault = std::move(found.fault);
    if (found.track) source = audio::track_of(source, *found.track);
  } else if (access_.allow_commands) {
    source.is_command = true;
  } else {
    source.fault = "is a command; pass --allow-commands if you trust this wav.scp";
  }
  graph::Segment segment{.name = row.utterance, .source = std::move(source)};
  if (segment.name.empty()) {
    segment.name = row.path;
    if (row.side != Side::unnamed) segment.name += fmt::format(":{}", name_of(row.side));
    if (row.start_s > 0 || row.end_s) segment.name += fmt::format(" from {} s", row.start_s);
  }
  return segment;
}

graph::Segment SegmentTable::resolve(const RecordingRow& row, const std::filesystem::path& list) {
  const std::filesystem::path own =
      !row.utterance.empty() && is_directory(list) ? list : list.parent_path();
  if (!row.utterance.empty() || row.start_s > 0 || row.end_s) return locate(row, own);
  for (const std::filesystem::path& folder : {own, access_.folder.empty() ? own : access_.folder}) {
    const Utterances& utterances = utterances_in(folder);
    if (const auto found = utterances.ids.find(row.path)) {
      RecordingRow utterance = utterances.recordings[*found];
      if (utterance.side == Side::unnamed) utterance.side = row.side;
      return locate(utterance, folder);
    }
  }
  return locate(row, own);
}

graph::SegmentId SegmentTable::add(const RecordingRow& row, const std::filesystem::path& list) {
  graph::Segment segment = resolve(row, list);
  const std::uint32_t id = places_.add(place_of(segment));
  if (id < segments.size()) return graph::SegmentId{id};
  if (!fault_of(segment).empty()) {
    const std::string line = row.utterance.empty() ? fmt::format(":{}", row.line) : "";
    problems.push_back(
        {ListProblem::Kind::no_audio, fmt::format("{}{}: {}: {}", list.string(), line,
                                                  source_of(segment).path, fault_of(segment))});
  }
  segments.push_back(std::move(segment));
  return graph::SegmentId{id};
}

}  // namespace earmark::lists
