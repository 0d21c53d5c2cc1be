#include "graph/training.hpp"

#include <algorithm>
#include <atomic>

#include "graph/hash.hpp"
#include "graph/pipeline_text.hpp"
#include "graph/segment_chain.hpp"
#include "graph/store.hpp"

namespace earmark::graph {
namespace {

/// Takes all segments through the pipeline together, stopping before each node to be fitted, so
/// that no node runs twice on a segment.
class Frontier {
 public:
  Frontier(const System& system, std::span<const Segment> segments, Resources resources)
      : system_(system),
        segments_(segments),
        resources_(std::move(resources)),
        store_(system.pipeline, segments.size(), resources_.memory_bytes, resources_.spill_folder) {
    resources_.cache = nullptr;
    for (std::size_t i = 0; i < segments.size(); ++i) alive_.push_back(static_cast<SegmentId>(i));
  }

  bool any_failed() const { return alive_.size() < segments_.size(); }

  Examples examples_for(std::size_t node) {
    advance_to(node);
    if (alive_.empty()) {
      fail("node '{}' cannot be fitted: none of the {} segments is usable",
           system_.pipeline.nodes[node].name, segments_.size());
    }
    Examples examples{.observer = resources_.observer};
    for (const SegmentId id : alive_) examples.segments.push_back(&segments_[index(id)]);
    examples.load = [this, node](std::size_t example) {
      const auto values = store_.get(index(alive_.at(example)));
      return inputs_of(system_, node, {.segment = values.get()});
    };
    return examples;
  }

 private:
  void advance_to(std::size_t node) {
    std::vector<Step> steps = segment_steps(system_, node, resources_);
    steps.push_back(reporting_step(*resources_.observer));
    if (position_ > 0) {
      steps.insert(steps.begin(), [this](Envelope& envelope) {
        envelope.values = *store_.get(index(envelope.id));
        envelope.next_node = position_;
        store_.erase(index(envelope.id));
      });
    }
    const std::string task = "segments for " + system_.pipeline.nodes[node].name;
    std::vector<char> failed(segments_.size());
    std::atomic<std::size_t> done = 0;
    steps.emplace_back([&](Envelope& envelope) {
      failed[index(envelope.id)] = envelope.failure ? 1 : 0;
      if (!envelope.failure) store_.put(index(envelope.id), std::move(envelope.values));
      resources_.observer->progress(task, ++done, alive_.size());
    });
    Sequencer sequencer;
    run_flow(listed_source(segments_, alive_), {.segment = steps}, sequencer, *resources_.observer);
    std::erase_if(alive_, [&](SegmentId id) { return failed[index(id)]; });
    position_ = node;
  }

  const System& system_;
  std::span<const Segment> segments_;
  Resources resources_;
  Store store_;
  std::vector<SegmentId> alive_;
  std::size_t position_ = 0;
};

std::vector<Segment> with_copies(std::span<const Segment> segments, int copies) {
  std::vector<Segment> all;
  for (const Segment& segment : segments) {
    all.push_back(segment);
    for (int copy = 1; copy <= copies; ++copy) {
      all.push_back(segment);
      all.back().labels["copy"] = std::to_string(copy);
    }
  }
  return all;
}

/// Empty when a segment has no identity.
std::string identity_of(std::span<const Segment> segments) {
  std::string facts;
  for (const Segment& segment : segments) {
    if (segment.identity.empty()) return {};
    ByteWriter{&facts}(segment.identity, segment.labels);
  }
  return hash_bytes(facts);
}

void fit_part(System& system, const Node& node, const std::function<Value()>& fit) {
  const Failure failure = failure_of([&] { system.set_part(node, fit()); });
  if (failure) fail("node '{}' cannot be fitted: {}", node.name, failure.message);
}

}  // namespace

System train(const Pipeline& pipeline, std::span<const Segment> segments,
             const Resources& resources) {
  System system{with_defaults(pipeline)};
  const std::vector<Segment> all = with_copies(segments, pipeline.training_copies);
  const std::string data = resources.cache != nullptr ? identity_of(all) : "";
  const auto options = fingerprints(system.pipeline, Counting::all_options);
  Frontier frontier(system, all, resources);
  for (std::size_t position = 0; position < options.size(); ++position) {
    const Node& node = system.pipeline.nodes[position];
    if (!node.type->fit) continue;
    const std::string key = hash_of(data, options[position]);
    if (const auto bytes = data.empty() ? std::nullopt : resources.cache->find("parts", key)) {
      system.set_part_bytes(node, *bytes);
      continue;
    }
    // No window goes through the recording nodes here, so they have no examples.
    const Examples examples =
        node.scope() == Scope::segment ? frontier.examples_for(position) : Examples{};
    const Span span(*resources.observer, node.name);
    fit_part(system, node, [&] { return node.type->fit(node.settings, examples); });
    if (!data.empty() && !frontier.any_failed()) {
      resources.cache->keep("parts", key, system.part_bytes(node));
    }
  }
  return system;
}

bool can_refit(const Pipeline& pipeline) {
  return pipeline.snapshot_cut() < pipeline.end_of(Scope::segment);
}

System refit(System system, std::span<const Segment> segments, const Resources& resources) {
  if (!can_refit(system.pipeline)) fail("none of this system's nodes fits unlabelled input");
  Frontier frontier(system, segments, resources);
  for (std::size_t position = 0; position < system.pipeline.nodes.size(); ++position) {
    const Node& node = system.pipeline.nodes[position];
    if (!node.type->refit) continue;
    const Examples examples = frontier.examples_for(position);
    system.set_part(node, node.type->refit(node.settings, system.part(node), examples));
  }
  return system;
}

}  // namespace earmark::graph
