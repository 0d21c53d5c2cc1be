#include "apps/search/speakers/verifier.hpp"

#include "apps/search/speakers/cohort.hpp"
#include "nodes/numeric/parallel.hpp"

namespace earmark::speakers {
namespace {

void attempt(Sample& sample, const auto& work) {
  if (sample.failure.empty()) sample.failure = graph::failure_of(work);
}

}  // namespace

Verifier::Verifier(Database& database, const graph::System& system, const std::string& name,
                   graph::Feedback feedback, graph::Observer& observer)
    : database_(database),
      name_(database.speaker(name).name),
      printer_(system, observer),
      comparer_(stored_fit(database, system).value_or(system), feedback, observer) {}

Verifier::Heard Verifier::hear(std::span<const Excerpt> group) const {
  Heard heard{std::vector<Verification>(group.size()), std::vector<graph::Values>(group.size())};
  numeric::for_each_job(group.size(), [&](std::size_t i) {
    Sample& sample = heard.results[i].sample = printer_.take(group[i]);
    attempt(sample, [&] { heard.speech[i] = comparer_.values_of(sample.print); });
  });
  return heard;
}

std::vector<Verification> Verifier::verify(Heard group) {
  std::vector<Verification> results = std::move(group.results);
  const auto compare = [&](std::size_t i, std::size_t /*end*/) {
    const graph::Model& model = models_.profiles()[0].model;
    attempt(results[i].sample,
            [&] { results[i].comparison = comparer_.compare(model, group.speech[i]); });
  };

  using Mode = Transaction::Mode;
  Transaction transaction(database_, comparer_.adapts() ? Mode::write : Mode::read);
  const Speaker speaker = database_.speaker(name_);
  models_.load({&speaker, 1});
  if (comparer_.adapts()) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      compare(i, i + 1);
      learn(results[i], group.speech[i]);
    }
    models_.save();
    transaction.commit();
    return results;
  }
  transaction.commit();
  numeric::for_each_block(results.size(), 1, compare);
  // Saving only spares the next command a replay, so a file that cannot be written is no fault.
  if (models_.has_unsaved()) graph::failure_of([&] { models_.save(); });
  return results;
}

void Verifier::learn(Verification& result, const graph::Values& speech) {
  Profile& profile = models_.profiles()[0];
  const Sample& sample = result.sample;
  Comparison& comparison = result.comparison;
  if (!(comparison.weight > 0) ||
      !entries_sharing(database_, profile.speaker, sample.origin, Sameness::content).empty()) {
    comparison.weight = 0;
    return;
  }
  result.update = models_.learn(profile,
                                {Entry::Kind::update, sample.origin, sample.speech_s,
                                 comparison.score, comparison.chance, comparison.weight},
                                sample.print, speech);
}

}  // namespace earmark::speakers
