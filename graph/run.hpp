#pragma once

#include <functional>

#include "graph/bound_node.hpp"
#include "graph/parallel.hpp"
#include "graph/resources.hpp"
#include "graph/results.hpp"

namespace earmark::graph {

/// The callbacks run on any thread. With feedback, one model's calls come in its trials' order.
struct RunOptions {
  Feedback feedback = Feedback::off;
  bool keep_models = false;
  /// Hears each finished trial that did not fail.
  std::function<void(std::size_t trial, std::span<const double> row)> on_row;
  /// Computes the inputs of this trial node instead of the pipeline's outputs.
  std::optional<std::size_t> inputs_of_node;
  std::function<void(std::size_t trial, Inputs inputs)> on_inputs;
};

/// The columns that run() fills.
std::vector<std::string> result_columns(const Pipeline& pipeline, Feedback feedback);

/// Prepares each segment once, enrols each model and runs its trials in order. The results depend
/// on the system, the job and the options alone. A segment, model or trial that fails leaves the
/// other rows as they would be without it.
///
/// With a cache, segments that have an identity are prepared at most once across runs, and so are
/// whole models' rows, unless a callback or keep_models needs the model to run.
Results run(const System& system, const Job& job, const RunOptions& options,
            const Resources& resources = {});

}  // namespace earmark::graph
