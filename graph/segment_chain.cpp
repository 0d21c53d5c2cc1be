#include "graph/segment_chain.hpp"

#include <atomic>

#include "graph/hash.hpp"

namespace earmark::graph {
namespace {

/// Adds a step for each node in [from, to) whose output is read.
void add_node_steps(std::vector<Step>& steps, const System& system, std::size_t from,
                    std::size_t to, Observer& observer) {
  const Pipeline& pipeline = system.pipeline;
  std::vector<std::size_t> last_readers;
  for (std::size_t node = 0; node < to; ++node) last_readers.push_back(pipeline.last_reader(node));
  for (std::size_t position = from; position < to; ++position) {
    if (last_readers[position] == position) continue;
    steps.emplace_back([node = BoundNode(system, position), last_readers, &observer,
                        size = pipeline.nodes.size()](Envelope& envelope) {
      if (envelope.failure || node.position() < envelope.next_node) return;
      Values& values = envelope.values;
      values.resize(size);
      envelope.failure = failure_of([&] {
        if (values[node.position()]) return;  // It came with the envelope.
        values[node.position()] =
            node({.segment = &values},
                 {.segment = envelope.segment.get(), .notes = &envelope.notes}, observer);
      });
      for (std::size_t earlier = 0; earlier < node.position(); ++earlier) {
        if (last_readers[earlier] <= node.position()) values[earlier] = nullptr;
      }
    });
  }
}

/// Where a chain's snapshots are taken, and how the cache knows them.
struct SnapshotPoint {
  const Pipeline& pipeline;
  const Resources& resources;
  std::size_t cut;
  std::string fingerprint;  ///< Empty when the chain ends before the cut, or there is no cache.

  std::string key_of(const Segment& segment) const {
    if (segment.identity.empty() || fingerprint.empty()) return {};
    return hash_of(fingerprint, segment.identity, segment.labels);
  }

  void load(Envelope& envelope) const {
    if (envelope.next_node > 0) return;
    envelope.snapshot = envelope.segment->snapshot;
    const std::string key = envelope.snapshot ? "" : key_of(*envelope.segment);
    const Span span(*resources.observer, "(load)");
    if (auto bytes = key.empty() ? std::nullopt : resources.cache->find("segments", key)) {
      std::string snapshot;
      ByteReader{*bytes}(envelope.notes.messages, snapshot);
      envelope.snapshot = std::make_shared<std::string>(std::move(snapshot));
    }
    if (envelope.snapshot) envelope.values = values_from_bytes(pipeline, *envelope.snapshot);
    envelope.values.resize(pipeline.nodes.size());
    if (envelope.snapshot) envelope.next_node = cut;
  }

  void save(Envelope& envelope, Snapshots snapshots) const {
    const std::string key = key_of(*envelope.segment);
    const bool is_new = !envelope.snapshot && !envelope.failure && envelope.next_node <= cut;
    if (is_new && (snapshots == Snapshots::keep || !key.empty())) {
      const Span span(*resources.observer, "(save)");
      envelope.snapshot = std::make_shared<std::string>(values_to_bytes(pipeline, envelope.values));
      if (!key.empty()) {
        resources.cache->keep("segments", key,
                              to_bytes(envelope.notes.messages, *envelope.snapshot));
      }
    }
    if (snapshots == Snapshots::drop) envelope.snapshot = nullptr;
  }
};

}  // namespace

std::vector<Step> recording_steps(const System& system, Observer& observer) {
  std::vector<Step> steps;
  add_node_steps(steps, system, system.pipeline.end_of(Scope::trial), system.pipeline.nodes.size(),
                 observer);
  return steps;
}

std::vector<Step> segment_steps(const System& system, std::size_t end, const Resources& resources,
                                Snapshots snapshots) {
  const Pipeline& pipeline = system.pipeline;
  const std::size_t cut =
      resources.caches_whole_segments ? pipeline.end_of(Scope::segment) : pipeline.snapshot_cut();
  const bool is_cached = end >= cut && resources.cache != nullptr;
  const SnapshotPoint point{pipeline, resources, cut,
                            is_cached ? system.fingerprint_before(cut) : ""};
  std::vector<Step> steps{[point](Envelope& envelope) { point.load(envelope); }};
  add_node_steps(steps, system, 0, std::min(cut, end), *resources.observer);
  if (end < cut) return steps;
  steps.emplace_back([point, snapshots](Envelope& envelope) { point.save(envelope, snapshots); });
  add_node_steps(steps, system, cut, end, *resources.observer);
  return steps;
}

Step reporting_step(Observer& observer) {
  return [&observer](const Envelope& envelope) {
    const std::string& name = envelope.segment->name;
    for (const std::string& note : envelope.notes.messages) observer.note(about(name, note));
    if (envelope.failure) observer.failure(name, envelope.failure.message);
  };
}

Values prepare(std::span<const Step> steps, Segment segment) {
  Envelope envelope{std::make_shared<Segment>(std::move(segment))};
  for (const Step& step : steps) step(envelope);
  if (envelope.failure) fail("{}", about(envelope.segment->name, envelope.failure.message));
  return std::move(envelope.values);
}

void prepare_segments(const System& system, std::span<const Segment> segments, Prepare goal,
                      const Resources& resources, const Step& deliver) {
  const Pipeline& pipeline = system.pipeline;
  std::vector<Step> steps =
      goal == Prepare::snapshots
          ? segment_steps(system, pipeline.snapshot_cut(), resources, Snapshots::keep)
          : segment_steps(system, pipeline.end_of(Scope::segment), resources);
  steps.push_back(reporting_step(*resources.observer));
  std::atomic<std::size_t> done = 0;
  steps.emplace_back([&](Envelope& envelope) {
    deliver(envelope);
    resources.observer->progress("segments", ++done, segments.size());
  });
  std::vector<SegmentId> order(segments.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<SegmentId>(i);
  Sequencer sequencer;
  run_flow(listed_source(segments, order), {.segment = steps}, sequencer, *resources.observer);
}

}  // namespace earmark::graph
