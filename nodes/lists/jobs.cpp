#include "nodes/lists/jobs.hpp"

#include <algorithm>
#include <random>
#include <set>
#include <unordered_map>

#include "graph/error.hpp"
#include "graph/files.hpp"
#include "nodes/lists/key_join.hpp"
#include "nodes/lists/segment_table.hpp"

namespace earmark::lists {
namespace {

using ProblemKind = ListProblem::Kind;

/// The label's value is a path in `list`.
void make_absolute(graph::Labels& labels, const std::string& name,
                   const std::filesystem::path& list) {
  if (labels.contains(name)) labels[name] = absolute(list.parent_path() / labels[name]);
}

/// Spaces are part of a name, unless only the words between them are audio, as in spk2utt.
std::vector<RecordingRow> split_at_spaces(const RecordingRow& row,
                                          const std::filesystem::path& list, SegmentTable& table) {
  const auto exists = [&](const RecordingRow& one) {
    return fault_of(table.resolve(one, list)).empty();
  };
  if (!row.utterance.empty() || row.path.find(' ') == std::string::npos || exists(row))
    return {row};
  std::vector<RecordingRow> words;
  for (const std::string_view word : pieces_of(row.path, " ")) {
    words.push_back({.path = std::string(word), .side = row.side, .line = row.line});
  }
  return std::ranges::any_of(words, exists) ? words : std::vector{row};
}

void adopt_gender(TrialList& listed, std::size_t model, const RecordingRow& row,
                  const std::filesystem::path& list) {
  const auto gender = parse_gender(graph::label(row.labels, "gender"));
  if (!gender) return;
  Gender& known = listed.genders[model];
  if (known != Gender::unknown && known != *gender) {
    graph::fail("{}:{}: model '{}' is {} here but {} elsewhere; a model has one gender",
                list.string(), row.line, listed.models[model], name_of(*gender), name_of(known));
  }
  known = *gender;
}

void enrol_from_list(TrialJob& made, const std::filesystem::path& list, SegmentTable& table) {
  const auto* kaldi = table.kaldi_recordings(list);
  const std::vector<RecordingRow> rows = kaldi ? *kaldi : parse_enrolment(load_list(list));
  Names speakers;
  std::vector<std::vector<const RecordingRow*>> rows_of;
  for (const RecordingRow& row : rows) {
    const std::string speaker = graph::label(row.labels, "speaker");
    const std::uint32_t number = speakers.add(speaker.empty() ? row.utterance : speaker);
    rows_of.resize(speakers.size());
    rows_of[number].push_back(&row);
  }
  // Kaldi's trials may name an utterance in place of a speaker.
  for (const RecordingRow& row : rows) {
    if (kaldi && speakers.add(row.utterance) == rows_of.size()) rows_of.push_back({&row});
  }
  const auto matches = match_names(made.listed.models, speakers);
  for (std::size_t model = 0; model < matches.size(); ++model) {
    if (!matches[model]) continue;
    std::set<graph::SegmentId> seen;
    for (const RecordingRow* row : rows_of[*matches[model]]) {
      adopt_gender(made.listed, model, *row, list);
      for (const RecordingRow& part : split_at_spaces(*row, list, table)) {
        const graph::SegmentId segment = table.add(part, list);
        if (seen.insert(segment).second) made.job.models[model].enrolment.push_back(segment);
      }
    }
  }
}

void add_job_trials(TrialJob& made, const TrialFiles& files, SegmentTable& table) {
  const TrialList& listed = made.listed;
  std::unordered_map<std::uint64_t, graph::SegmentId> known;
  std::vector<bool> is_listed(listed.segments.size());
  made.has_two_sides.resize(listed.segments.size());
  made.job.trials.reserve(listed.trials.size());
  std::uint32_t models_seen = 0;
  for (const ListedTrial& trial : listed.trials) {
    graph::Model& model = made.job.models[trial.model];
    if (trial.model == models_seen) {
      ++models_seen;
      if (files.enrolment.empty()) {
        std::string_view path = model.name;
        const Side side = take_side(path);
        model.enrolment = {
            table.add({.path = std::string(path), .side = side, .line = trial.line}, files.trials)};
      } else if (model.enrolment.empty()) {
        made.problems.push_back({ProblemKind::unknown_model,
                                 fmt::format("{}:{}: model '{}' is not in {}", listed.name,
                                             trial.line, model.name, files.enrolment.string())});
      }
    }
    const auto [entry, is_new] = known.try_emplace(trial.segment_and_side());
    if (is_new) {
      entry->second = table.add(
          {.path = listed.segments[trial.segment], .side = trial.side, .line = trial.line},
          files.trials);
      made.has_two_sides[trial.segment] = is_listed[trial.segment];
      is_listed[trial.segment] = true;
    }
    made.job.trials.push_back({graph::ModelId{trial.model}, entry->second, trial.is_target});
  }
}

void apply_key(TrialJob& made, const std::filesystem::path& key) {
  const KeyJoin join = join_key(made.listed, parse_key(load_list(key)));
  for (std::size_t i = 0; i < join.is_target.size(); ++i) {
    made.job.trials[i].is_target = join.is_target[i];
  }
  const auto note = [&](ProblemKind kind, const TrialTally& tally, const std::string& other) {
    if (tally.count == 0) return;
    made.problems.push_back(
        {kind, fmt::format("{} is not in {} ({} in all)", tally.first, other, tally.count)});
  };
  note(ProblemKind::trial_without_key, join.trials_without_key, key);
  note(ProblemKind::key_without_trial, join.keys_without_trial, made.listed.name);
}

}  // namespace

ListText load_list(const std::filesystem::path& path) {
  if (path == "-") return {"standard input", graph::read_file("/dev/stdin", max_list_bytes)};
  return {path, graph::read_file(path, max_list_bytes)};
}

std::vector<graph::Segment> load_recordings(const std::filesystem::path& list,
                                            const AudioAccess& audio) {
  SegmentTable table(audio);
  const auto* kaldi = table.kaldi_recordings(list);
  std::vector<graph::Segment> segments;
  Names seen;
  for (const RecordingRow& row : kaldi ? *kaldi : parse_recordings(load_list(list))) {
    graph::Segment segment = table.resolve(row, list);
    segment.labels = row.labels;
    make_absolute(segment.labels, "rttm", list);
    const std::string entry = graph::label(segment.labels, "speaker") + '\0' + place_of(segment);
    if (seen.add(entry) == segments.size()) segments.push_back(std::move(segment));
  }
  return segments;
}

TrialName TrialJob::trial_name(std::size_t trial) const {
  const ListedTrial& row = listed.trials[trial];
  return {listed.models[row.model], listed.segments[row.segment], row.side,
          listed.genders[row.model], has_two_sides[row.segment]};
}

TrialJob load_trial_job(const TrialFiles& files) {
  SegmentTable table(files.audio);
  TrialJob made{.listed = parse_trials(load_list(files.trials))};
  std::vector<graph::Model>& models = made.job.models;
  for (std::size_t i = 0; i < made.listed.models.size(); ++i) {
    models.push_back({.name = made.listed.models[i]});
  }
  if (!files.enrolment.empty()) enrol_from_list(made, files.enrolment, table);
  for (std::size_t i = 0; i < models.size(); ++i) {
    const Gender gender = made.listed.genders[i];
    if (gender != Gender::unknown) models[i].labels["gender"] = name_of(gender);
  }
  add_job_trials(made, files, table);
  made.job.segments = std::move(table.segments);
  made.problems.insert(made.problems.end(), table.problems.begin(), table.problems.end());
  if (!files.key.empty()) apply_key(made, files.key);
  return made;
}

void shuffle_trials(TrialJob& job, std::uint64_t seed) {
  std::vector<std::vector<std::uint32_t>> places(job.listed.models.size());
  for (std::uint32_t i = 0; i < job.listed.trials.size(); ++i) {
    places[job.listed.trials[i].model].push_back(i);
  }
  for (std::size_t model = 0; model < places.size(); ++model) {
    // The standard fixes the engine's output, but not std::shuffle's or std::hash's.
    std::uint64_t own_seed = std::mt19937_64(seed)();
    for (const unsigned char byte : job.listed.models[model]) {
      own_seed = (own_seed ^ byte) * 0x100000001b3;
    }
    std::mt19937_64 random(own_seed);
    for (std::size_t left = places[model].size(); left > 1; --left) {
      const std::uint32_t last = places[model][left - 1];
      const std::uint32_t drawn = places[model][random() % left];
      std::swap(job.listed.trials[last], job.listed.trials[drawn]);
      std::swap(job.job.trials[last], job.job.trials[drawn]);
    }
  }
}

}  // namespace earmark::lists
