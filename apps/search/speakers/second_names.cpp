#include "apps/search/speakers/second_names.hpp"

namespace earmark::speakers {
namespace {

/// The share of new people who may be taken for somebody who is enrolled.
constexpr double mistaken_share = 0.001;
constexpr std::size_t models_at_a_time = 256;

}  // namespace

std::vector<std::optional<std::string>> known_names_of(std::span<const graph::Snapshot> voiceprints,
                                                       std::span<const Speaker> speakers,
                                                       Database& database, const Scorer& scorer) {
  std::vector<std::optional<std::string>> names(voiceprints.size());
  if (voiceprints.empty() || speakers.empty()) return names;
  std::vector<double> chances(voiceprints.size(),
                              mistaken_share / static_cast<double>(speakers.size()));
  std::vector<graph::Values> speech;
  for (const graph::Snapshot& voiceprint : voiceprints)
    speech.push_back(scorer.values_of(voiceprint));

  Models models(database, scorer);
  graph::JoinedTrials trials(scorer.executor(), speech);
  for (std::size_t first = 0; first < speakers.size(); first += models_at_a_time) {
    models.load(speakers.subspan(first, std::min(models_at_a_time, speakers.size() - first)));
    trials.score_ahead(models.models(), {});
    for (std::size_t i = 0; i < speech.size(); ++i) {
      for (std::size_t model = first;
           const auto& trial : trials.results_of(i, models.models(), {})) {
        const double chance = trial.outcome ? scorer.result_of(*trial.outcome).chance : 1;
        if (chance < chances[i]) {
          chances[i] = chance;
          names[i] = speakers[model].name;
        }
        ++model;
      }
    }
  }
  return names;
}

}  // namespace earmark::speakers
