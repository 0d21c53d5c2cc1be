#include "apps/search/diarize/namer.hpp"

#include "apps/search/speakers/cohort.hpp"
#include "graph/parallel.hpp"

namespace earmark::diarize {

Namer::Namer(speakers::Database& database, const graph::System& system, graph::Observer& observer)
    : scorer_(stored_fit(database, system).value_or(system), graph::Feedback::off, observer),
      models_(database, scorer_),
      observer_(observer) {
  speakers::Transaction reading(database, speakers::Transaction::Mode::read);
  models_.load(database.speakers());
  reading.commit();
}

std::vector<Naming> Namer::name(const scan::WindowVoices& window, const std::string& path) const {
  const auto models = models_.models();
  const double highest_rate = scorer_.system().pipeline.search.false_alarm_rate;
  std::vector<Naming> namings(window.voices.size());
  std::vector<graph::Failure> failures(namings.size());
  graph::for_each_block(namings.size(), 1, [&](std::size_t i, std::size_t) {
    const scan::Voice& voice = window.voices[i];
    failures[i] = graph::failure_of([&] {
      const graph::Values speech = scorer_.values_of(scan::borrowed(voice.voiceprint));
      for (const graph::Model* model : models) {
        const double rate = scorer_.compare(*model, speech).chance * voice.comparisons *
                            static_cast<double>(models.size());
        if (rate <= highest_rate && rate < namings[i].rate) namings[i] = {model->name, rate};
      }
    });
  });
  for (const graph::Failure& failure : failures) {
    if (failure) observer_.failure(path, failure.message);
  }
  return namings;
}

}  // namespace earmark::diarize
