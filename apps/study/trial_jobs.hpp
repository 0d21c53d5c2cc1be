#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/results.hpp"
#include "nodes/lists/jobs.hpp"

namespace earmark::study {

/// One job with the models and trials of them all. A segment that several have is there once.
graph::Job pooled(std::vector<graph::Job> jobs);

/// Throws when the pipeline lacks that output.
std::size_t required_column(const std::vector<std::string>& columns, const std::string& name);

void write_scores(const lists::TrialJob& trials, const graph::Results& results,
                  const lists::ScoreWriter::Options& options,
                  std::function<void(std::string_view)> sink);

/// How many trials had audio that the system does not fit.
std::size_t unfamiliar_count(const graph::Results& results);

}  // namespace earmark::study
