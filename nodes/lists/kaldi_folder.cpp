#include "nodes/lists/kaldi_folder.hpp"

#include <algorithm>
#include <stdexcept>

#include "nodes/lists/names.hpp"
#include "nodes/lists/table_cell.hpp"

namespace earmark::lists {
namespace {

struct KaldiEntries {
  Names ids;
  std::vector<RecordingRow> recordings;

  void add(const TextTable& table, RecordingRow recording) {
    if (const auto earlier = ids.find(table[0])) {
      table.fail("'{}' is also on line {}; ids must differ", table[0], recordings[*earlier].line);
    }
    ids.add(table[0]);
    recording.utterance = table[0];
    recording.line = table.line();
    recordings.push_back(std::move(recording));
  }
};

Side numbered_side(const TextTable& table, std::string_view cell, int first) {
  const double index = table.number(cell, "channel") - first;
  if (index < 0 || index > 22 || index != static_cast<int>(index)) {
    table.fail("the channel is '{}'; expected a whole number from {} to {}", cell, first,
               first + 22);
  }
  return static_cast<Side>(index);
}

/// `sph2pipe [-f FORMAT] [-p|-u|-a] [-c 1|2] [-t START:END] FILE |`, and nothing else.
std::optional<RecordingRow> sph2pipe_entry(const TextTable& row, std::string_view command) {
  const std::string_view program = row[1].substr(row[1].rfind('/') + 1);
  if (program != "sph2pipe" || command.find_first_of("|;&<>`") != std::string_view::npos) {
    return std::nullopt;
  }
  RecordingRow recording;
  for (std::size_t i = 2; i < row.size() && row[i] != "|"; ++i) {
    std::string_view word = row[i];
    if (word.ends_with('|')) word.remove_suffix(1);
    if (word == "-c") {
      recording.side = numbered_side(row, row[++i], 1);
    } else if (word == "-t") {
      const std::string_view span = row[++i];
      const std::size_t colon = span.find(':');
      if (colon == std::string_view::npos) return std::nullopt;
      set_span(recording, row, span.substr(0, colon), span.substr(colon + 1));
    } else if (word == "-f") {
      ++i;
    } else if (!is_one_of(word, "-p -u -a")) {
      if (word.starts_with('-') || !recording.path.empty()) return std::nullopt;
      if (word.size() > 2 && word.front() == '\'' && word.back() == '\'') {
        word = word.substr(1, word.size() - 2);
      }
      recording.path = word;
    }
  }
  if (recording.path.empty() || recording.path.find('$') != std::string::npos) return std::nullopt;
  return recording;
}

KaldiEntries read_wav_scp(const ListText& list) {
  KaldiEntries files;
  for (TextTable table(list, {}); table.next();) {
    if (table.size() < 2) table.fail("expected a recording's id and its file");
    const std::string_view entry = table.joined(1, table.size());
    if (!entry.ends_with('|')) {
      files.add(table, {.path = std::string(entry)});
      continue;
    }
    const std::string command(trimmed(entry.substr(0, entry.size() - 1)));
    files.add(
        table,
        sph2pipe_entry(table, command).value_or(RecordingRow{.path = command, .is_command = true}));
  }
  return files;
}

KaldiEntries read_kaldi_segments(const ListText& list, const KaldiEntries& files) {
  KaldiEntries utterances;
  for (TextTable table(list, {}); table.next();) {
    if (table.size() != 4 && table.size() != 5) {
      table.fail("expected an utterance, a recording, a start, an end and perhaps a channel");
    }
    const auto file = files.ids.find(table[1]);
    if (!file) table.fail("the recording '{}' is not in wav.scp", table[1]);
    const RecordingRow& whole = files.recordings[*file];
    RecordingRow part{.path = whole.path, .side = whole.side, .is_command = whole.is_command};
    set_span(part, table, table[2], table[3]);
    // Times and channels count within what the wav.scp entry puts out.
    part.start_s += whole.start_s;
    if (part.end_s) *part.end_s += whole.start_s;
    if (whole.end_s) part.end_s = std::min(part.end_s.value_or(*whole.end_s), *whole.end_s);
    if (table.size() == 5) {
      const Side side = numbered_side(table, table[4], 0);
      if (whole.side == Side::unnamed) {
        part.side = side;
      } else if (side != Side::a) {
        table.fail("wav.scp takes one channel of '{}', so the channel here must be 0", table[1]);
      }
    }
    utterances.add(table, std::move(part));
  }
  return utterances;
}

void read_kaldi_speakers(const KaldiFolder& folder, KaldiEntries& utterances) {
  const auto assign = [&](const TextTable& table, std::string_view id, std::string_view speaker) {
    const auto utterance = utterances.ids.find(id);
    if (!utterance) table.fail("the utterance '{}' is in neither segments nor wav.scp", id);
    const auto held = utterances.recordings[*utterance].labels.emplace("speaker", speaker).first;
    if (held->second != speaker) {
      table.fail("'{}' belongs to both '{}' and '{}'", id, held->second, speaker);
    }
  };
  for (TextTable table(folder.utt2spk, {}); table.next();) {
    if (table.size() != 2) table.fail("expected an utterance and its speaker");
    assign(table, table[0], table[1]);
  }
  for (TextTable table(folder.spk2utt, {}); table.next();) {
    for (std::size_t i = 1; i < table.size(); ++i) assign(table, table[i], table[0]);
  }
  std::map<std::string, Gender> genders;
  for (TextTable table(folder.spk2gender, {}); table.next();) {
    genders[std::string(table[0])] = gender_in(table, table[1]);
  }
  for (RecordingRow& recording : utterances.recordings) {
    if (!recording.labels.contains("speaker")) continue;
    const Gender gender = genders[recording.labels["speaker"]];
    if (gender != Gender::unknown) recording.labels["gender"] = name_of(gender);
  }
}

}  // namespace

std::vector<RecordingRow> parse_kaldi_folder(const KaldiFolder& folder) {
  KaldiEntries entries = read_wav_scp(folder.wav_scp);
  const bool has_segments = !folder.segments.name.empty();
  if (has_segments) entries = read_kaldi_segments(folder.segments, entries);
  if (entries.recordings.empty()) {
    throw std::runtime_error((has_segments ? folder.segments : folder.wav_scp).name +
                             ": lists no recordings");
  }
  read_kaldi_speakers(folder, entries);
  return std::move(entries.recordings);
}

}  // namespace earmark::lists
