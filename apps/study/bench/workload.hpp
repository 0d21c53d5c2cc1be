#pragma once

#include <string>
#include <vector>

#include "graph/job.hpp"
#include "graph/observer.hpp"
#include "nodes/audio/rate.hpp"

// Jobs to time. Where no list says otherwise, every third segment enrols a model, which meets the
// 75 segments after it: the proportions of a NIST-style evaluation.
namespace earmark::bench {

struct Workload {
  graph::Job job;
  double audio_s = 0;
  std::size_t held_bytes = 0;  ///< Audio that stays in memory, where a user's would be on disk.
};

/// Calls of about 30 s as 16-bit WAV, three from each speaker, labelled for training.
Workload made_workload(double audio_s, int rate_hz);

/// The first `most_s` of these files, folders and archives, with a segment for each side. What
/// cannot be read is reported and left out.
Workload found_workload(const std::vector<std::string>& paths, double most_s, audio::Rate rate,
                        graph::Observer& observer);

/// Decodes each segment once, to learn its length.
Workload listed_workload(graph::Job job, audio::Rate rate);

}  // namespace earmark::bench
