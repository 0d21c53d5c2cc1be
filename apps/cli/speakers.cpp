#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "apps/cli/speaker_options.hpp"
#include "apps/search/speakers/corrections.hpp"
#include "apps/search/speakers/matches.hpp"
#include "apps/search/speakers/records.hpp"
#include "apps/search/speakers/review.hpp"
#include "apps/search/speakers/system_change.hpp"
#include "graph/files.hpp"
#include "nodes/loading.hpp"

namespace earmark::cli {
namespace {

using speakers::Database;
using speakers::Field;
using speakers::JournalEntry;
using speakers::seconds_field;
using Words = std::span<const std::string>;

constexpr const char* folder_to_empty = "work to empty";

std::vector<std::int64_t> ids_in(Words words) {
  std::vector<std::int64_t> ids;
  for (const std::string& word : words) {
    const auto [end, error] =
        std::from_chars(word.data(), word.data() + word.size(), ids.emplace_back());
    if (error != std::errc() || *end != '\0') {
      graph::fail("'{}' is not an id; expected a number from the first column of the listing",
                  word);
    }
  }
  return ids;
}

void print_records(const Runner& runner, std::vector<std::string> columns,
                   const std::vector<std::vector<Field>>& rows) {
  const speakers::RecordFormat format(std::move(columns), runner.arguments().has("json"));
  std::string text = format.header();
  for (const std::vector<Field>& row : rows) text += format.line(row);
  graph::write_file("-", text);
}

void list_speakers(Runner& runner, Database& database, Words /*words*/) {
  std::vector<speakers::Speaker> all = database.speakers();
  std::ranges::sort(all, {}, &speakers::Speaker::name);
  std::vector<std::vector<Field>> rows;
  for (const speakers::Speaker& speaker : all) {
    std::int64_t enrolments = 0;
    std::int64_t updates = 0;
    double speech_s = 0;
    for (const JournalEntry& entry : history_of(database, speaker)) {
      if (!entry.counts()) continue;
      ++(entry.kind == JournalEntry::Kind::enrolment ? enrolments : updates);
      speech_s += entry.speech_s;
    }
    rows.push_back({speaker.name, enrolments, updates, seconds_field(speech_s)});
  }
  print_records(runner, {"speaker", "enrolments", "updates", "speech_s"}, rows);
}

void show_history(Runner& runner, Database& database, Words words) {
  std::vector<std::vector<Field>> rows;
  for (const JournalEntry& entry : history_of(database, database.speaker(words[0]))) {
    if (!entry.counts() && !runner.arguments().has("all")) continue;
    const speakers::Origin& origin = entry.origin;
    const std::string_view kind = JournalEntry::kind_names.at(static_cast<std::size_t>(entry.kind));
    rows.push_back({entry.id, std::string(entry.is_undone ? "undone" : kind), origin.path,
                    audio::side_name(origin.side), seconds_field(origin.turns.front().start_s),
                    seconds_field(origin.turns.back().end_s), seconds_field(entry.speech_s),
                    entry.score ? *entry.score : Field(), entry.weight});
  }
  print_records(runner,
                {"update", "kind", "path", "side", "start", "end", "speech_s", "score", "weight"},
                rows);
}

template <bool unsure_only>
void list_matches(Runner& runner, Database& database, Words words) {
  const std::int64_t only = words.empty() ? 0 : database.speaker(words[0]).id;
  const std::size_t enrolled = database.speakers().size();
  const graph::SearchOptions rates = last_rates(database);
  std::vector<speakers::Match> matches = best_matches(database);
  std::ranges::stable_sort(matches, {},
                           [&](const auto& match) { return match.false_alarm_rate(1); });
  std::vector<std::vector<Field>> rows;
  for (const speakers::Match& match : matches) {
    const scoring::Verdict decision = match.decision(enrolled, rates);
    if ((only != 0 && match.speaker != only) || decision == scoring::Verdict::no_match) continue;
    if (unsure_only && decision != scoring::Verdict::unsure) continue;
    const speakers::Origin& origin = match.origin;
    rows.push_back({match.id, match.name, origin.path, audio::side_name(origin.side),
                    seconds_field(origin.turns.front().start_s),
                    seconds_field(origin.turns.back().end_s), match.score,
                    std::string(name_of(decision))});
  }
  print_records(runner, {"match", "speaker", "path", "side", "start", "end", "score", "decision"},
                rows);
}

void report_drawn_in(Runner& runner, std::span<const JournalEntry> entries) {
  for (const JournalEntry& entry : entries) {
    runner.note(fmt::format("Also took out update {}, from {}, which matched only because of that",
                            entry.id, entry.origin.path));
  }
}

void undo_entries(Runner& runner, Database& database, Words words) {
  const speakers::TakenOut taken = undo_updates(database, system_for(database, runner.arguments()),
                                                words[0], ids_in(words.subspan(1)));
  for (const JournalEntry& entry : taken.named) {
    runner.note(fmt::format("Took {} out of the model of {}", entry.origin.path, words[0]));
  }
  report_drawn_in(runner, taken.drawn_in);
}

void confirm_matches(Runner& runner, Database& database, Words words) {
  const graph::System system = system_for(database, runner.arguments());
  for (const std::int64_t id : ids_in(words.subspan(1))) {
    const std::string failure = confirm_match(database, system, words[0], id);
    runner.note(fmt::format("Confirmed match {} as {}", id, words[0]));
    if (!failure.empty()) runner.warn("The model has not learnt from it: " + failure);
  }
}

void reject_matches(Runner& runner, Database& database, Words words) {
  const graph::System system = system_for(database, runner.arguments());
  for (const std::int64_t id : ids_in(words.subspan(1))) {
    const auto drawn_in = reject_match(database, system, words[0], id);
    runner.note(fmt::format("Rejected match {} of {}", id, words[0]));
    report_drawn_in(runner, drawn_in);
  }
}

void rename_name(Runner& runner, Database& database, Words words) {
  rename_speaker(database, words[0], words[1]);
  runner.note(fmt::format("Renamed {} to {}", words[0], words[1]));
}

void merge_names(Runner& runner, Database& database, Words words) {
  merge_speakers(database, words[0], words[1]);
  runner.note(fmt::format("Merged {} into {}", words[0], words[1]));
}

void remove_name(Runner& runner, Database& database, Words words) {
  const Arguments& arguments = runner.arguments();
  database.speaker(words[0]);
  if (arguments.has(folder_to_empty)) {
    const std::string folder = arguments.text(folder_to_empty);
    runner.note(fmt::format("Erased {} from {}",
                            graph::counted(graph::empty_work_folder(folder), "file"), folder));
  }
  const speakers::Removal removal =
      remove_speaker(database, system_for(database, arguments), words[0]);
  runner.note("Removed " + words[0] + ", and the cohort, which later scans gather again");
  if (!removal.is_system_clean) {
    runner.warn(
        "The database's system was fitted to unlabelled audio by release 0.1, and may hold their "
        "voice; replace it with the one from before that fit, by 'earmark speakers use'");
  }
  for (const std::string& name : std::set(removal.updates.begin(), removal.updates.end())) {
    runner.note(fmt::format("The model of {} lost {} that sounded like them", name,
                            graph::counted(std::ranges::count(removal.updates, name), "update")));
  }
}

void use_system(Runner& runner, Database& database, Words words) {
  if (words[0].empty()) graph::fail("SYSTEM is empty; give starter, neural or a system's file");
  const speakers::SystemChange change = change_system(
      database, load_system(words[0], runner.arguments().all("set")), runner.resources());
  for (const std::string& line : change.lost_updates) runner.warn("Left out of a model: " + line);
  runner.note(fmt::format("{} now uses {}", database.path().string(), words[0]));
  if (change.recordings == 0) return;
  runner.note(fmt::format("Read {} again; the next scan searches everything afresh",
                          graph::counted(change.recordings, "recording")));
}

struct SpeakersAction {
  std::string_view name;
  std::string_view words;
  std::size_t least_words;
  std::size_t most_words;
  void (*run)(Runner&, Database&, Words);
  std::string_view help;
};

constexpr std::array<SpeakersAction, 11> speakers_actions{{
    {"list", "", 0, 0, list_speakers, "who is enrolled"},
    {"history", "NAME", 1, 1, show_history, "what a model is made of"},
    {"undo", "NAME UPDATE...", 2, SIZE_MAX, undo_entries, "take updates out of a model"},
    {"doubtful", "[NAME]", 0, 1, list_matches<true>, "what scans found that fell just short"},
    {"matches", "[NAME]", 0, 1, list_matches<false>, "those, and the matches"},
    {"confirm", "NAME MATCH...", 2, SIZE_MAX, confirm_matches, "it is them: report it and learn"},
    {"reject", "NAME MATCH...", 2, SIZE_MAX, reject_matches, "it is not: never report or learn it"},
    {"rename", "NAME NEW", 2, 2, rename_name, "change a name"},
    {"merge", "NAME INTO", 2, 2, merge_names, "make two names of one person into one"},
    {"remove", "NAME", 1, 1, remove_name, "delete every trace of a person; empty --work too"},
    {"use", "SYSTEM", 1, 1, use_system, "move to starter, neural or a system's file"},
}};

ExitStatus manage_speakers(Runner& runner) {
  const std::string& name = runner.arguments().positional[0];
  const Words words = Words(runner.arguments().positional).subspan(1);
  std::vector<std::string> names;
  for (const SpeakersAction& action : speakers_actions) {
    if (names.emplace_back(action.name) != name) continue;
    if (words.size() < action.least_words || words.size() > action.most_words) {
      graph::fail("usage: earmark speakers {} {}", name, action.words);
    }
    Database database(database_path(runner.arguments()));
    action.run(runner, database, words);
    return ExitStatus::done;
  }
  graph::fail("unknown action '{}'; {}", name, graph::suggest(name, names));
}

/// A runner would make --work if it is missing, and refuse one of another release.
ExitStatus manage_without_work(const Arguments& given) {
  Arguments arguments = given;
  if (auto work = arguments.options.extract("work"))
    arguments.options[folder_to_empty] = work.mapped();
  return with_runner<manage_speakers>(arguments);
}

}  // namespace

Command speakers_command() {
  std::string summary = "List, review, correct and remove enrolled speakers.\n";
  for (const SpeakersAction& action : speakers_actions) {
    summary +=
        fmt::format("\n  {:<24}{}", fmt::format("{} {}", action.name, action.words), action.help);
  }
  return {.name = "speakers",
          .summary = summary,
          .positional = "ACTION ...",
          .min_positional = 1,
          .example = "earmark speakers history alice",
          .options = with_database_options(
              {{"json", "", "print a JSON object a line, not TSV"},
               {"all", "", "a history also shows what was undone or rejected"}}),
          .run = manage_without_work};
}

}  // namespace earmark::cli
