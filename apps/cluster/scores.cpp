#include "apps/cluster/scores.hpp"

#include <set>
#include <utility>

#include "apps/cluster/preparation.hpp"
#include "apps/study/trial_jobs.hpp"
#include "graph/hash.hpp"
#include "graph/run.hpp"
#include "nodes/loading.hpp"

namespace earmark::cluster {
namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n') + 1);
  text.remove_prefix(line.size());
  return line;
}

void require_same_audio(const std::vector<ScoreShare>& shares) {
  std::map<std::size_t, std::size_t> first_user;
  for (std::size_t shard = 0; shard < shares.size(); ++shard) {
    for (const auto& [segment, facts] : shares[shard].heard) {
      const std::size_t other = first_user.try_emplace(segment, shard).first->second;
      if (shares[other].heard.at(segment) == facts) continue;
      graph::fail("shard {} does not match shard {}: {} changed between them; run both again",
                  shard + 1, other + 1, facts.front());
    }
  }
}

}  // namespace

std::string score_job_hash(const graph::System& system, const lists::TrialJob& trials,
                           graph::Feedback feedback, const lists::ScoreWriter::Options& format) {
  std::string facts = graph::to_bytes(system.fingerprint(), feedback, format.format,
                                      format.training_condition, format.test_condition);
  graph::ByteWriter add(&facts);
  for (const graph::Segment& segment : trials.job.segments) add(segment.name, segment.labels);
  for (const graph::Model& model : trials.job.models)
    add(model.name, model.labels, model.enrolment);
  for (std::size_t i = 0; i < trials.listed.segments.size(); ++i) add(trials.listed.segments[i]);
  for (const graph::Trial& trial : trials.job.trials)
    add(trial.model, trial.segment, trial.is_target);
  return graph::hash_bytes(facts);
}

ScoreShare keep_share(lists::TrialJob& trials, Shard shard) {
  graph::Job& job = trials.job;
  std::vector<graph::Model> models;
  for (std::size_t model = 0; model < job.models.size(); ++model) {
    if (shard.owns(model)) models.push_back(std::move(job.models[model]));
  }
  job.models = std::move(models);

  ScoreShare share{job.trials.size()};
  const auto listed = std::exchange(trials.listed.trials, {});
  const auto all = std::exchange(job.trials, {});
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    const std::size_t model = graph::index(all[i].model);
    if (!shard.owns(model)) continue;
    share.trials.push_back(i);
    trials.listed.trials.push_back(listed[i]);
    job.trials.emplace_back(all[i]).model = static_cast<graph::ModelId>(model / shard.count);
  }
  return share;
}

void ScoreShare::record(const graph::Job& job, const graph::Results& results) {
  failed_count = results.failed_count();
  std::set<std::string_view> causes;
  for (const auto& failure : results.failures) {
    if (failure && causes.insert(*failure).second) failures.push_back(*failure);
  }
  for (std::size_t i = 0; i < job.segments.size(); ++i) {
    const graph::Segment& segment = job.segments[i];
    if (!segment.identity.empty()) heard[i] = {segment.name, segment.identity};
  }
}

ScoredShare score_share(const graph::System& system, lists::TrialJob& trials, Shard shard,
                        graph::Feedback feedback, const lists::ScoreWriter::Options& format,
                        const graph::Resources& resources) {
  const std::string job = score_job_hash(system, trials, feedback, format);
  ScoreShare share = keep_share(trials, shard);
  identify_used(system, trials.job, shard.count, resources.cache);
  const graph::Results results = graph::run(system, trials.job, {feedback}, resources);
  study::write_scores(trials, results, format,
                      [&](std::string_view bytes) { share.lines += bytes; });
  share.record(trials.job, results);
  share.unfamiliar_count = study::unfamiliar_count(results);
  return {{"score", build_description(), job, shard, graph::to_bytes(share)},
          share.trials.size() - share.failed_count};
}

MergedScores merge_scores(std::vector<ShardFile> files,
                          const std::function<void(std::string_view)>& write) {
  std::vector<ScoreShare> shares;
  shares.reserve(files.size());
  for (ShardFile& file : files) {
    shares.push_back(graph::from_bytes<ScoreShare>(std::exchange(file.contents, {})));
  }
  require_same_audio(shares);

  MergedScores merged{shares.front().trial_count};
  std::vector<std::string_view> rows(merged.trial_count);
  std::string text;
  std::set<std::string_view> causes;
  for (const ScoreShare& share : shares) {
    std::string_view lines = share.lines;
    if (std::cmp_greater(std::ranges::count(lines, '\n'), share.trials.size())) {
      text = take_line(lines);
    }
    for (const std::uint32_t trial : share.trials) {
      if (!rows.at(trial).empty()) graph::fail("trial {} is in two shards", trial + 1);
      rows[trial] = take_line(lines);
    }
    merged.failed_count += share.failed_count;
    merged.unfamiliar_count += share.unfamiliar_count;
    for (const std::string& failure : share.failures) {
      if (causes.insert(failure).second) merged.failures.push_back(failure);
    }
  }
  if (const auto gap = std::ranges::find(rows, ""); gap != rows.end()) {
    graph::fail("trial {} is in no shard", gap - rows.begin() + 1);
  }

  constexpr std::size_t block_bytes = 1 << 16;
  for (const std::string_view row : rows) {
    text += row;
    if (text.size() >= block_bytes) write(std::exchange(text, {}));
  }
  write(text);
  return merged;
}

}  // namespace earmark::cluster
