#include "graph/segment_chain.hpp"

#include <atomic>

#include "graph/hash.hpp"

namespace earmark::graph {

SegmentChain::SegmentChain(const System& system, std::size_t end, const Resources& resources)
    : pipeline_(system.pipeline),
      resources_(resources),
      cut_(resources.caches_whole_segments ? pipeline_.end_of(Scope::segment)
                                           : pipeline_.snapshot_cut()) {
  if (end >= cut_) snapshot_fingerprint_ = system.fingerprint_before(cut_);
  for (std::size_t node = 0; node < end; ++node) {
    last_readers_.push_back(pipeline_.last_reader(node));
    if (last_readers_[node] > node) nodes_.emplace_back(system, node);
  }
}

std::string SegmentChain::key_of(const Segment& segment) const {
  if (segment.identity.empty() || snapshot_fingerprint_.empty()) return {};
  return hash_of(snapshot_fingerprint_, segment.identity, segment.labels);
}

std::vector<Step> SegmentChain::steps(std::span<const Segment> segments,
                                      bool keep_snapshots) const {
  std::vector<Step> steps;
  const auto add = [&](auto step) {
    steps.emplace_back(
        [segments, step](Envelope& envelope) { step(segments[index(envelope.id)], envelope); });
  };
  const auto add_nodes = [&](std::size_t from, std::size_t to) {
    for (const BoundNode& node : nodes_) {
      if (node.position() < from || node.position() >= to) continue;
      add([this, &node](const Segment& segment, Envelope& sent) { run(node, segment, sent); });
    }
  };
  add([this](const Segment& segment, Envelope& envelope) { load(segment, envelope); });
  add_nodes(0, cut_);
  if (!snapshot_fingerprint_.empty()) {
    add([this, keep_snapshots](const Segment& segment, Envelope& envelope) {
      take_snapshot(segment, envelope, keep_snapshots);
    });
  }
  add_nodes(cut_, last_readers_.size());
  add([this](const Segment& segment, Envelope& envelope) {
    for (const std::string& note : envelope.notes.messages) {
      resources_.observer->note(about(segment.name, note));
    }
    if (!envelope.failure.empty()) resources_.observer->failure(segment.name, envelope.failure);
  });
  return steps;
}

Values SegmentChain::prepare(const Segment& segment) const {
  Envelope envelope;
  for (const Step& step : steps({&segment, 1})) step(envelope);
  if (!envelope.failure.empty()) fail("{}", about(segment.name, envelope.failure));
  return std::move(envelope.values);
}

void SegmentChain::load(const Segment& segment, Envelope& envelope) const {
  if (envelope.next_node > 0) return;
  envelope.snapshot = segment.snapshot;
  const std::string key = resources_.cache != nullptr && !segment.snapshot ? key_of(segment) : "";
  const Span span(*resources_.observer, "(load)");
  if (auto bytes = key.empty() ? std::nullopt : resources_.cache->find("segments", key)) {
    std::string snapshot;
    ByteReader{*bytes}(envelope.notes.messages, snapshot);
    envelope.snapshot = std::make_shared<std::string>(std::move(snapshot));
  }
  envelope.values = envelope.snapshot ? values_from_bytes(pipeline_, *envelope.snapshot)
                                      : Values(pipeline_.nodes.size());
  if (envelope.snapshot) envelope.next_node = cut_;
}

void SegmentChain::run(const BoundNode& node, const Segment& segment, Envelope& envelope) const {
  const std::size_t position = node.position();
  if (!envelope.failure.empty() || position < envelope.next_node) return;
  Values& values = envelope.values;
  envelope.failure = failure_of([&] {
    values[position] = node({.segment = &values}, {.segment = &segment, .notes = &envelope.notes},
                            *resources_.observer);
  });
  for (std::size_t earlier = 0; earlier < position; ++earlier) {
    if (last_readers_[earlier] <= position) values[earlier] = nullptr;
  }
}

void SegmentChain::take_snapshot(const Segment& segment, Envelope& envelope, bool keep) const {
  const std::string key = resources_.cache != nullptr ? key_of(segment) : "";
  const bool is_new = !envelope.snapshot && envelope.failure.empty() && envelope.next_node <= cut_;
  if (is_new && (keep || !key.empty())) {
    const Span span(*resources_.observer, "(save)");
    envelope.snapshot = std::make_shared<std::string>(values_to_bytes(pipeline_, envelope.values));
    if (!key.empty()) {
      resources_.cache->keep("segments", key,
                             to_bytes(envelope.notes.messages, *envelope.snapshot));
    }
  }
  if (!keep) envelope.snapshot = nullptr;
}

void prepare_segments(const System& system, std::span<const Segment> segments, Prepare goal,
                      const Resources& resources, const Step& deliver) {
  const bool snapshots = goal == Prepare::snapshots;
  const SegmentChain chain(
      system, snapshots ? system.pipeline.snapshot_cut() : system.pipeline.end_of(Scope::segment),
      resources);
  std::vector<Step> steps = chain.steps(segments, snapshots);
  std::atomic<std::size_t> done = 0;
  steps.emplace_back([&](Envelope& envelope) {
    deliver(envelope);
    resources.observer->progress("segments", ++done, segments.size());
  });
  std::vector<SegmentId> order(segments.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<SegmentId>(i);
  run_flow(order, steps);
}

}  // namespace earmark::graph
