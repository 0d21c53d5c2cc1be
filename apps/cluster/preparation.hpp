#pragma once

#include "apps/cluster/shard.hpp"
#include "graph/resources.hpp"
#include "graph/system.hpp"

// The first stage of a sharded trial list. Files are dealt out to the shards, each of which reads
// only its own, and leaves their segments and a record of their identities in the cache.
namespace earmark::cluster {

/// Prepares what the cache lacks of the shard's segments, and returns how many segments it has.
std::size_t prepare_share(const graph::System& system, std::span<const graph::Segment> segments,
                          Shard shard, const graph::Resources& resources);

/// Gives the segments that `job` uses their identities, and those that could not be prepared their
/// faults. It reads only the audio that `shard_count` shards have not recorded as it is now.
void identify_used(const graph::System& system, graph::Job& job, std::uint32_t shard_count,
                   graph::Cache* cache);

}  // namespace earmark::cluster
