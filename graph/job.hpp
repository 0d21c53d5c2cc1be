#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "graph/value.hpp"

namespace earmark::graph {

/// Free-form facts from a list, such as `gender`.
using Labels = std::map<std::string, std::string>;

/// The label's value, or an empty text.
inline std::string label(const Labels& labels, const std::string& name) {
  const auto found = labels.find(name);
  return found == labels.end() ? std::string() : found->second;
}

/// A segment's values as bytes, taken before the first node that can be refitted. It stands in
/// for the segment's source, and stays valid when the system is calibrated or refitted.
using Snapshot = std::shared_ptr<const std::string>;

/// One unit of input.
struct Segment {
  std::string name;
  std::any source;  ///< Read by the pipeline's first node.
  Labels labels;
  std::string identity;  ///< Differs whenever the content does. Empty keeps it out of work folders.
  Snapshot snapshot;     ///< When set, `source` is not read.
};

/// Stable positions in a job's lists.
enum class SegmentId : std::uint32_t {};
enum class ModelId : std::uint32_t {};

constexpr std::size_t index(SegmentId id) { return static_cast<std::size_t>(id); }
constexpr std::size_t index(ModelId id) { return static_cast<std::size_t>(id); }

/// The outputs of a pipeline's model nodes, for one model.
using ModelState = std::vector<Value>;

struct Model {
  std::string name;
  Labels labels;
  std::vector<SegmentId> enrolment;
  ModelState state;  ///< When set, the model starts from here and is not enrolled.
};

struct Trial {
  ModelId model{};
  SegmentId segment{};
  std::optional<bool> is_target;  ///< Seen by the oracle gate and by calibration only.
};

/// Each model meets its trials in the order they have here.
struct Job {
  std::vector<Segment> segments;
  std::vector<Model> models;
  std::vector<Trial> trials;
};

/// What drives a pipeline's update node: nothing, the file's gate, or the trials' `is_target`.
enum class Feedback { off, gated, oracle };

}  // namespace earmark::graph
