#include "nodes/vectors/supervector.hpp"

#include <cmath>
#include <stdexcept>

#include "graph/failure.hpp"
#include "nodes/gmm/statistics.hpp"
#include "nodes/numeric/algebra.hpp"

namespace earmark::vectors {

Embedding supervector(const gmm::Mixture& ubm, const gmm::Alignment& alignment,
                      const SupervectorOptions& options) {
  if (alignment.frames.size() == 0) throw graph::NothingToUse("no speech");
  gmm::Selection softened = alignment.selection();
  const auto flatten = static_cast<float>(1 / options.temperature);
  for (float& log_posterior : softened.log_posteriors.values()) log_posterior *= flatten;
  numeric::normalise_log_columns(softened.log_posteriors);
  gmm::Statistics statistics = gmm::collect(ubm, alignment.frames, softened);

  for (std::size_t gaussian = 0; gaussian < ubm.size(); ++gaussian) {
    const std::span<float> shift = statistics.first.row(gaussian);
    const auto inverse_deviations = ubm.tables().inverse_deviations.row(gaussian);
    for (std::size_t i = 0; i < shift.size(); ++i) shift[i] *= inverse_deviations[i];
    double scale =
        std::sqrt(ubm.weights()[gaussian]) / (statistics.counts[gaussian] + options.relevance);
    if (options.level_gaussians) {
      scale /= std::sqrt(scale * std::sqrt(numeric::dot(shift, shift)) + 1e-6);
    }
    for (float& value : shift) value *= static_cast<float>(scale);
  }
  const auto values = statistics.first.values();
  Embedding embedding{{values.begin(), values.end()}, alignment.seconds()};
  scale_to_unit_length(embedding.values);
  return embedding;
}

}  // namespace earmark::vectors
