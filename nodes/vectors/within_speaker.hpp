#pragma once

#include <span>
#include <vector>

#include "nodes/numeric/matrix.hpp"

namespace earmark::vectors {

/// Within-class covariance normalisation (WCCN; Hatch, Kajarekar and Stolcke, 2006): the symmetric
/// matrix that shrinks the directions in which one speaker's embeddings differ. Each of `speakers`
/// has a row for each recording. Their covariance is scaled to an average variance of 1, and then
/// moved `shrinkage` of the way to the identity, since other audio varies in other directions.
numeric::Matrix within_speaker_whitening(std::span<const numeric::Matrix> speakers,
                                         double shrinkage);

/// `transform`, followed by the removal of every direction in which its results for `centres`
/// differ.
numeric::Matrix merging_centres(numeric::Matrix transform,
                                std::span<const std::vector<float>> centres);

}  // namespace earmark::vectors
