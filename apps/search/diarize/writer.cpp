#include "apps/search/diarize/writer.hpp"

#include <cmath>
#include <filesystem>

#include "graph/error.hpp"
#include "nodes/audio/forms.hpp"
#include "nodes/audio/source.hpp"

namespace earmark::diarize {
namespace {

using Kind = exports::Format::Kind;
using speakers::Field;
using speakers::seconds_field;

speakers::RecordFormat turn_table(Kind kind) {
  return {{"voice", "speaker", "path", "side", "start", "end"}, kind == Kind::json};
}

speakers::RecordFormat talk_time_table() { return {{"voice", "speaker", "path", "talk_s"}, false}; }

std::vector<Field> person_fields(const Conversation& conversation, std::size_t person) {
  const std::string& speaker = conversation.people[person].speaker;
  return {static_cast<std::int64_t>(person + 1), speaker.empty() ? Field() : speaker,
          conversation.path};
}

std::string cue_times(diarization::Turn turn, char decimal_mark) {
  const auto clock = [&](double time_s) {
    const long ms = std::lround(1000 * time_s);
    return fmt::format("{:02}:{:02}:{:02}{}{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60,
                       decimal_mark, ms % 1000);
  };
  return clock(turn.start_s) + " --> " + clock(turn.end_s);
}

/// On one line, and in subtitles never markup. SRT has no escapes, so it gets look-alikes.
std::string as_plain_text(const std::string& label, Kind kind) {
  std::string text;
  for (const char letter : label) {
    std::string shown(1, static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
    if (kind == Kind::vtt && letter == '&') shown = "&amp;";
    if (kind != Kind::audacity && letter == '<') shown = kind == Kind::vtt ? "&lt;" : "‹";
    if (kind != Kind::audacity && letter == '>') shown = kind == Kind::vtt ? "&gt;" : "›";
    if (kind == Kind::srt && letter == '{') shown = "(";
    if (kind == Kind::srt && letter == '}') shown = ")";
    text += shown;
  }
  return text;
}

}  // namespace

std::optional<exports::Format> format_of_file(const std::string& path) {
  const std::string ending = audio::extension_of(path);
  if (std::error_code absent; ending.empty() || std::filesystem::is_directory(path, absent))
    return {};
  std::vector<std::string> endings;
  for (const exports::Format& format : formats) {
    if (format.ending == "." + ending || format.name == ending) return format;
    endings.emplace_back(format.ending);
  }
  graph::fail("{}: no format ends in .{}; give --format, or end it in one of {}", path, ending,
              graph::join(endings));
}

std::string text_of(const Conversation& conversation, const std::string& key, Kind kind) {
  const speakers::RecordFormat table = turn_table(kind);
  std::string text = kind == Kind::vtt ? "WEBVTT\n\n" : "";
  for (std::size_t number = 0; const auto& [turn, side, person] : conversation.turns) {
    const std::string label = conversation.label_of(person);
    if (kind == Kind::rttm) {
      text += fmt::format("SPEAKER {} {} {:.3f} {:.3f} <NA> <NA> {} <NA> <NA>\n", key, side + 1,
                          turn.start_s, turn.end_s - turn.start_s, exports::plain_word(label));
    } else if (kind == Kind::srt) {
      text +=
          fmt::format("{}\n{}\n{}\n\n", ++number, cue_times(turn, ','), as_plain_text(label, kind));
    } else if (kind == Kind::vtt) {
      text += fmt::format("{0}\n<v {1}>{1}\n\n", cue_times(turn, '.'), as_plain_text(label, kind));
    } else if (kind == Kind::audacity) {
      text +=
          fmt::format("{:.3f}\t{:.3f}\t{}\n", turn.start_s, turn.end_s, as_plain_text(label, kind));
    } else {
      std::vector<Field> fields = person_fields(conversation, person);
      fields.insert(fields.end(), {audio::side_name(side), seconds_field(turn.start_s),
                                   seconds_field(turn.end_s)});
      text += table.line(fields);
    }
  }
  return text;
}

std::string talk_times(const Conversation& conversation) {
  std::vector<std::string> times;
  for (std::size_t person = 0; person < conversation.people.size(); ++person) {
    times.push_back(fmt::format("{} {}for {:.1f} s", conversation.label_of(person),
                                person == 0 ? "talks " : "", conversation.people[person].talk_s));
  }
  return conversation.path + ": " + (times.empty() ? "nobody talks" : graph::join(times));
}

Writer::Writer(const std::vector<std::string>& paths, const exports::ExportOptions& options,
               const std::string& talk_time_path, graph::Observer& observer)
    : kind_(options.format.kind), destination_(options), keys_(paths), observer_(observer) {
  if (!talk_time_path.empty())
    talk_times_.emplace(talk_time_path).write(talk_time_table().header());
}

void Writer::add(const Conversation& conversation) {
  // What failed keeps its key too, so that repairing a file does not rename the others.
  const std::string key = keys_.of(conversation.path);
  if (conversation.has_failed) return;
  const std::string header =
      kind_ == Kind::tsv && written_count_ == 0 ? turn_table(kind_).header() : "";
  const std::string refusal = destination_.write(key, header + text_of(conversation, key, kind_));
  if (!refusal.empty()) return observer_.failure(conversation.path, refusal);
  ++written_count_;
  for (std::size_t person = 0; talk_times_ && person < conversation.people.size(); ++person) {
    std::vector<Field> fields = person_fields(conversation, person);
    fields.push_back(seconds_field(conversation.people[person].talk_s));
    talk_times_->write(talk_time_table().line(fields));
  }
}

void Writer::commit() {
  if (written_count_ == 0) return;
  destination_.commit();
  if (talk_times_) talk_times_->commit();
}

}  // namespace earmark::diarize
