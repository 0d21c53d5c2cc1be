#include "apps/study/trial_jobs.hpp"

#include <cmath>
#include <map>

#include "graph/error.hpp"
#include "nodes/lists/segment_table.hpp"

namespace earmark::study {

graph::Job pooled(std::vector<graph::Job> jobs) {
  graph::Job all;
  std::map<std::string, graph::SegmentId> known;
  for (graph::Job& job : jobs) {
    const auto shared = [&](graph::SegmentId id) {
      const graph::Segment& segment = job.segments[index(id)];
      const auto [entry, is_new] = known.try_emplace(
          lists::place_of(segment), static_cast<graph::SegmentId>(all.segments.size()));
      if (is_new) all.segments.push_back(segment);
      return entry->second;
    };
    for (const graph::Trial& trial : job.trials) {
      all.trials.push_back({static_cast<graph::ModelId>(all.models.size() + index(trial.model)),
                            shared(trial.segment), trial.is_target});
    }
    for (graph::Model& model : job.models) {
      for (graph::SegmentId& segment : model.enrolment) segment = shared(segment);
      all.models.push_back(std::move(model));
    }
  }
  return all;
}

std::size_t required_column(const std::vector<std::string>& columns, const std::string& name) {
  const auto found = std::ranges::find(columns, name);
  if (found == columns.end()) {
    graph::fail("the pipeline has no trial output named '{}'; add it to [output]", name);
  }
  return found - columns.begin();
}

void write_scores(const lists::TrialJob& trials, const graph::Results& results,
                  const lists::ScoreWriter::Options& options,
                  std::function<void(std::string_view)> sink) {
  lists::ScoreWriter writer(options, std::move(sink));
  const std::size_t score = required_column(results.columns, "score");
  const auto decision = results.column("decision");
  for (std::size_t trial = 0; trial < trials.job.trials.size(); ++trial) {
    const auto row = results.row(trial);
    if (results.failures[trial]) {
      writer.write(trials.trial_name(trial), NAN, scoring::Verdict::failed);
    } else {
      writer.write(
          trials.trial_name(trial), row[score],
          decision ? static_cast<scoring::Verdict>(row[*decision]) : scoring::Verdict::unsure,
          options.adapted ? row.back() : 0);
    }
  }
  writer.flush();
}

std::size_t unfamiliar_count(const graph::Results& results) {
  const auto familiar = results.column("familiar");
  std::size_t unfamiliar = 0;
  for (std::size_t trial = 0; familiar && trial < results.failures.size(); ++trial) {
    unfamiliar += !results.failures[trial] && results.row(trial)[*familiar] == 0 ? 1 : 0;
  }
  return unfamiliar;
}

}  // namespace earmark::study
