#pragma once

#include <span>

#include "nodes/diarization/clustering.hpp"
#include "nodes/diarization/diarization.hpp"
#include "nodes/features/relative_spectra.hpp"
#include "nodes/sad/durations.hpp"

namespace earmark::diarization {

/// Clustering compares all pairs of segments, so longer recordings go through in windows.
inline constexpr double max_window_s = 900;

/// Tells apart the talkers in the `speech` of one channel, knowing none of them, by the embeddings
/// of a small built-in network, which pipelines/networks/talkers.py trains. No two turns overlap.
/// A turn runs on through pauses of up to 2 s, but not through other sounds. Talkers who speak at
/// once, or for only a second or two in all, are seldom told apart.
Diarization find_talkers(const features::RelativeSpectra& spectra, const sad::Speech& speech,
                         const ClusterOptions& options = {});

}  // namespace earmark::diarization
