#include "apps/cluster/preparation.hpp"

#include "graph/hash.hpp"
#include "graph/segment_chain.hpp"
#include "nodes/audio/blob.hpp"
#include "nodes/audio/identity.hpp"
#include "nodes/audio/source.hpp"
#include "nodes/lists/names.hpp"

namespace earmark::cluster {
namespace {

constexpr std::string_view share_kind = "shares";

struct Prepared {
  std::string identity;
  std::string fault;
  void fields(auto& visit) { visit(identity, fault); }
};

using Positions = std::vector<std::size_t>;

const audio::Source& source_in(const graph::Segment& segment) {
  return std::any_cast<const audio::Source&>(segment.source);
}

/// Each shard's segments. A file's sides and spans stay together.
std::vector<Positions> deal_segments(std::span<const graph::Segment> segments,
                                     std::uint32_t shard_count) {
  std::vector<Positions> shares(shard_count);
  lists::Names files;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    shares[files.add(source_in(segments[i]).path) % shard_count].push_back(i);
  }
  return shares;
}

/// Changes with the segment nodes, the list of segments, or the size or time of any of their files.
std::string key_of_share(const graph::System& system, std::span<const graph::Segment> segments,
                         const Positions& share) {
  std::string facts = system.fingerprint_before(system.pipeline.end_of(graph::Scope::segment));
  graph::ByteWriter add(&facts);
  for (const std::size_t i : share) {
    const audio::Source& source = source_in(segments[i]);
    struct stat status {};
    const audio::Stamp stamp =
        stat(source.path.c_str(), &status) == 0 ? audio::stamp_of(status) : audio::Stamp();
    add(source.path, source.channel, source.start_s, source.end_s, source.omitted_s, source.fault,
        segments[i].labels, stamp.size_bytes, stamp.modified_ns);
  }
  return graph::hash_bytes(facts);
}

std::vector<graph::Segment> identified(std::span<const graph::Segment> segments,
                                       const Positions& chosen) {
  std::vector<graph::Segment> copies;
  for (const std::size_t i : chosen) copies.push_back(segments[i]);
  audio::identify(copies);
  return copies;
}

}  // namespace

std::size_t prepare_share(const graph::System& system, std::span<const graph::Segment> segments,
                          Shard shard, const graph::Resources& resources) {
  const Positions share = deal_segments(segments, shard.count)[shard.number - 1];
  const std::string key = key_of_share(system, segments, share);
  const std::vector<graph::Segment> own = identified(segments, share);
  std::vector<Prepared> record(own.size());
  graph::prepare_segments(
      system, own, graph::Prepare::values, resources, [&](graph::Envelope& envelope) {
        const graph::Segment& segment = own[graph::index(envelope.id)];
        // The decoder puts the path before a fault.
        const std::string prefix = source_in(segment).path + ": ";
        record[graph::index(envelope.id)] = {
            segment.identity,
            envelope.failure.message.substr(
                envelope.failure.message.starts_with(prefix) ? prefix.size() : 0)};
      });
  resources.cache->keep(share_kind, key, graph::to_bytes(record));
  return own.size();
}

void identify_used(const graph::System& system, graph::Job& job, std::uint32_t shard_count,
                   graph::Cache* cache) {
  std::vector<bool> is_used(job.segments.size());
  for (const graph::Trial& trial : job.trials) is_used[graph::index(trial.segment)] = true;
  for (const graph::Model& model : job.models) {
    for (const graph::SegmentId segment : model.enrolment) is_used[graph::index(segment)] = true;
  }

  Positions unrecorded;
  for (const Positions& share : deal_segments(job.segments, shard_count)) {
    const auto bytes = cache != nullptr && !share.empty()
                           ? cache->find(share_kind, key_of_share(system, job.segments, share))
                           : std::nullopt;
    const auto record =
        bytes ? graph::from_bytes<std::vector<Prepared>>(*bytes) : std::vector<Prepared>();
    for (std::size_t i = 0; i < share.size(); ++i) {
      if (!is_used[share[i]]) continue;
      if (!bytes) {
        unrecorded.push_back(share[i]);
        continue;
      }
      graph::Segment& segment = job.segments[share[i]];
      segment.identity = record.at(i).identity;
      std::any_cast<audio::Source&>(segment.source).fault = record[i].fault;
    }
  }
  const std::vector<graph::Segment> read = identified(job.segments, unrecorded);
  for (std::size_t i = 0; i < read.size(); ++i) {
    job.segments[unrecorded[i]].identity = read[i].identity;
  }
}

}  // namespace earmark::cluster
